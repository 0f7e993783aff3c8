# yaml-language-server: $schema=protocol.schema.json
id: mast
name: Maastricht Acute Stress Test
summary: >-
  Five immersions of the hand in 2 °C water, with arithmetic between them, after Smeets et al. (2012).
unconfirmed:
  - The order and length of the immersions and the counting.
  - The screening questions, which your medical adviser must approve.
  - The baseline and the recovery, which are additions.

phases:
  - id: consent
    name: Consent
    label: none
    speech: true
    screen: { task: instructions, text: 'Welcome. Please make yourself comfortable.' }
    cues:
      - do: Confirm that consent still stands, and check the sensors.
        say: Please switch off your phone. You may stop at any time, without giving a reason.

  - id: screening
    name: Medical screening
    label: none
    speech: true
    checks:
      - No heart or circulation disease, high blood pressure, or history of fainting or seizures.
      - No Raynaud's phenomenon, cold urticaria or earlier frostbite.
      - No wound, skin disease or loss of feeling in the hand.
      - Not pregnant.
      - No sensor or mains lead can get wet.
    cues:
      - do: Go through the checks. If any fails, abort.
        say: Before we use cold water, I need to ask about your health.

  - id: baseline
    name: Baseline
    label: baseline
    durationS: 300
    screen: { task: fixation }
    cues:
      - do: Keep the room quiet.
        say: For the next few minutes, just sit quietly. There is nothing you need to do.

  - id: ratings-baseline
    name: Ratings
    label: transition
    screen: { task: questionnaire, questionnaires: [pss-5, vas], text: 'Thank you. Please wait for the experimenter.' }
    cues:
      - do: Advance when every question is answered.
        say: Please answer the questions on the screen.

  - id: preparation
    name: Preparation
    label: preparation
    durationS: 300
    screen:
      {
        task: instructions,
        text: 'You will put your hand in ice-cold water several times, and count aloud in between. The computer decides for how long. Your face will be filmed.',
      }
    cues:
      - do: Check that the water is at 2 °C, and start the camera.
        say: It will be painful, but it is not harmful. You may take your hand out and stop at any time.

  - id: water-1
    name: Water 1
    label: stress
    durationS: 90
    screen: { task: instructions, text: 'Put your hand in the water.' }
    cues:
      - say: Hand in the water, up to the wrist.

  - id: arithmetic-1
    name: Counting 1
    label: stress
    durationS: 45
    speech: true
    panel: { counting: { from: 2043, step: -17 } }
    screen: { task: instructions, text: 'Hand out. Count aloud from 2043, taking away 17 each time.' }
    cues:
      - say: Hand out. Count down from 2043 in steps of 17.
      - atS: 10
        do: >-
          After an error or a slow answer, say:
        say: Not good enough. Start again from 2043.

  - id: water-2
    name: Water 2
    label: stress
    durationS: 60
    screen: { task: instructions, text: 'Put your hand in the water.' }
    cues:
      - say: Hand in the water, up to the wrist.

  - id: arithmetic-2
    name: Counting 2
    label: stress
    durationS: 60
    speech: true
    panel: { counting: { from: 2043, step: -17 } }
    screen: { task: instructions, text: 'Hand out. Count aloud from 2043, taking away 17 each time.' }
    cues:
      - say: Hand out. Count down from 2043 in steps of 17.
      - atS: 10
        do: >-
          After an error or a slow answer, say:
        say: Not good enough. Start again from 2043.

  - id: water-3
    name: Water 3
    label: stress
    durationS: 60
    screen: { task: instructions, text: 'Put your hand in the water.' }
    cues:
      - say: Hand in the water, up to the wrist.

  - id: arithmetic-3
    name: Counting 3
    label: stress
    durationS: 90
    speech: true
    panel: { counting: { from: 2043, step: -17 } }
    screen: { task: instructions, text: 'Hand out. Count aloud from 2043, taking away 17 each time.' }
    cues:
      - say: Hand out. Count down from 2043 in steps of 17.
      - atS: 10
        do: >-
          After an error or a slow answer, say:
        say: Not good enough. Start again from 2043.

  - id: water-4
    name: Water 4
    label: stress
    durationS: 90
    screen: { task: instructions, text: 'Put your hand in the water.' }
    cues:
      - say: Hand in the water, up to the wrist.

  - id: arithmetic-4
    name: Counting 4
    label: stress
    durationS: 45
    speech: true
    panel: { counting: { from: 2043, step: -17 } }
    screen: { task: instructions, text: 'Hand out. Count aloud from 2043, taking away 17 each time.' }
    cues:
      - say: Hand out. Count down from 2043 in steps of 17.
      - atS: 10
        do: >-
          After an error or a slow answer, say:
        say: Not good enough. Start again from 2043.

  - id: water-5
    name: Water 5
    label: stress
    durationS: 60
    screen: { task: instructions, text: 'Put your hand in the water.' }
    cues:
      - say: Hand in the water, up to the wrist.

  - id: ratings
    name: Ratings
    label: transition
    screen: { task: questionnaire, questionnaires: [pss-5, vas], text: 'Thank you. Please wait for the experimenter.' }
    cues:
      - do: Have the hand taken out at once, and offer a towel.
        say: Please answer the questions on the screen.

  - id: recovery
    name: Recovery
    label: recovery
    durationS: 900
    screen: { task: instructions, text: 'Rest now. There are no more tasks.' }
    cues:
      - do: Leave the participant to rest.
        say: That was the last task. Please sit back and rest.

  - id: debriefing
    name: Debriefing
    label: none
    speech: true
    debriefing: true
    checks:
      - I have explained the study's purpose, and any deception.
      - The participant feels well enough to leave.
    screen: { task: instructions, text: 'Thank you for taking part.' }
    cues:
      - do: Debrief, and ask whether their data may still be used.
        say: >-
          The order was fixed, and the criticism was scripted. Nobody is judging how you did, and your face is not
          being analysed. How are you feeling now?
