# yaml-language-server: $schema=protocol.schema.json
id: mist
name: Montreal Imaging Stress Task
summary: >-
  Timed arithmetic on a rotary dial with false feedback, after Dedovic et al. (2005), with rest and control conditions.
unconfirmed:
  - The 2 min of training, and a first limit of 90% of its mean time.
  - Whether a shortened limit follows from the last three answers alone.
  - The aim of 20 to 45% correct. Leaning the limit towards targetCorrect is an addition.
  - The length, number and order of the runs, and the pacing of the control condition.

phases:
  - id: consent
    name: Consent
    label: none
    speech: true
    screen: { task: instructions, text: 'Welcome. Please make yourself comfortable.' }
    cues:
      - do: Confirm that consent still stands, and check the sensors.
        say: Please switch off your phone. You may stop at any time, without giving a reason.

  - id: baseline
    name: Baseline
    label: baseline
    durationS: 300
    screen: { task: fixation }
    cues:
      - do: Keep the room quiet.
        say: For the next few minutes, just sit quietly. There is nothing you need to do.

  - id: instructions
    name: Instructions
    label: transition
    screen:
      {
        task: instructions,
        text: 'Each answer is a digit from 0 to 9. Turn the dial with the left and right arrow keys or mouse buttons. Answer with the down arrow or the middle button.',
      }
    cues:
      - do: Advance when the participant is ready.

  - id: training
    name: Training
    label: transition
    durationS: 120
    screen: { task: mist, condition: training }

  - id: ready-rest
    name: Ready
    label: transition
    screen: { task: instructions, text: 'Next, just look at the screen. There will be no problems.' }
    cues:
      - do: Advance when the participant is ready.

  - id: rest
    name: Rest
    label: rest
    durationS: 120
    screen: { task: mist, condition: rest }

  - id: ready-control
    name: Ready
    label: transition
    screen: { task: instructions, text: 'Solve the problems as well as you can. This round is not assessed.' }
    cues:
      - do: Advance when the participant is ready.

  - id: control
    name: Control
    label: control
    durationS: 300
    screen: { task: mist, condition: control }

  - id: ratings-control
    name: Ratings
    label: transition
    screen: { task: questionnaire, questionnaires: [pss-5, vas], text: 'Thank you. Please wait for the experimenter.' }
    cues:
      - do: Advance when every question is answered.
        say: Please answer the questions on the screen.

  - id: briefing
    name: Briefing
    label: transition
    speech: true
    screen:
      { task: instructions, text: 'Now each problem has a time limit. The bar compares you with other participants.' }
    cues:
      - say: Most people get 80 to 90% right. We are following your performance from next door.

  - id: experimental-1
    name: Experimental 1
    label: stress
    durationS: 300
    screen: { task: mist, condition: experimental }

  - id: criticism
    name: Criticism
    label: transition
    speech: true
    screen: { task: instructions, text: 'Please wait.' }
    cues:
      - do: Enter the room, and keep a serious face.
        say: >-
          You are well below the average. Unless you get close to it, we cannot use your data. Please try harder.

  - id: experimental-2
    name: Experimental 2
    label: stress
    durationS: 300
    screen: { task: mist, condition: experimental }

  - id: ratings-experimental
    name: Ratings
    label: transition
    screen:
      {
        task: questionnaire,
        questionnaires: [pss-5, vas, nasa-tlx],
        text: 'Thank you. Please wait for the experimenter.',
      }
    cues:
      - do: Advance when every question is answered.
        say: Please answer the questions on the screen.

  - id: recovery
    name: Recovery
    label: recovery
    durationS: 300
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
          The time limit was set so that most answers would fail, whatever you did, and the comparison with other
          people was made up. It says nothing about your ability. How are you feeling now?
