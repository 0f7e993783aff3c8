# yaml-language-server: $schema=protocol.schema.json
id: tsst-placebo
name: TSST, placebo
summary: >-
  The control of Het et al. (2009), with talking and easy sums but no panel and no camera.
unconfirmed:
  - The three durations, the topics, and counting up in steps of 15.
  - The length of the recovery and the saliva schedule, which match the classic TSST here.
saliva:
  stressor: { from: briefing, to: arithmetic }
  samples:
    - { id: before, anchor: start, minutes: -2 }
    - { id: after-1, anchor: end, minutes: 1 }
    - { id: after-10, anchor: end, minutes: 10 }
    - { id: after-20, anchor: end, minutes: 20 }
    - { id: after-30, anchor: end, minutes: 30 }
    - { id: after-45, anchor: end, minutes: 45 }
    - { id: after-60, anchor: end, minutes: 60 }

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
    durationS: 600
    screen: { task: fixation }
    cues:
      - do: Keep the room quiet.
        say: For the next few minutes, just sit quietly. There is nothing you need to do.

  - id: ratings-before
    name: Ratings
    label: transition
    screen: { task: questionnaire, questionnaires: [vas, pss-5], text: 'Thank you. Please wait for the experimenter.' }
    cues:
      - do: Advance when every question is answered.
        say: Please answer the questions on the screen.

  - id: briefing
    name: Briefing
    label: transition
    speech: true
    cues:
      - say: >-
          You will talk aloud about a film, a book or a holiday, alone in the room. Nobody will listen or record it.
          First, think about what to say.

  - id: preparation
    name: Preparation
    label: control
    durationS: 300
    screen: { task: countdown, text: 'Think of a film, a book or a holiday to talk about.' }
    cues:
      - do: Leave the room.

  - id: stand-up
    name: Stand up
    label: transition
    posture: standing
    screen: { task: instructions, text: 'Please stand up.' }
    cues:
      - do: Advance as you leave the room again.
        say: Please stand, and follow the screen.

  - id: speech
    name: Talk
    label: control
    durationS: 300
    posture: standing
    speech: true
    screen: { task: instructions, text: 'Talk aloud about your film, book or holiday.' }

  - id: arithmetic
    name: Counting
    label: control
    durationS: 300
    posture: standing
    speech: true
    screen: { task: instructions, text: 'Count aloud from 0, adding 15 each time, at your own pace.' }

  - id: ratings-after
    name: Ratings
    label: transition
    screen: { task: questionnaire, questionnaires: [vas, pss-5], text: 'Thank you. Please wait for the experimenter.' }
    cues:
      - do: Let the participant sit down.
        say: Please answer the questions on the screen.

  - id: recovery
    name: Recovery
    label: recovery
    durationS: 3600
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
          This was the comparison condition of a study on stress. It matches the talking and counting of a stress
          test, without the pressure. How are you feeling now?
