# yaml-language-server: $schema=protocol.schema.json
id: mist-four-level-control
name: MIST, four levels, control visit
summary: >-
  The same four levels without limits or reproaches, for a visit at least seven days from the other.
unconfirmed:
  - The limits and the reproaches, which come from a textbook account.
  - The problems at each level, the schedule, and answering by digit keys.

phases:
  - id: consent
    name: Consent
    label: none
    speech: true
    screen: { task: instructions, text: 'Welcome. Please make yourself comfortable.' }
    cues:
      - do: Confirm that consent still stands, and check the sensors.
        say: Please switch off your phone. You may stop at any time, without giving a reason.

  - id: habituation
    name: Habituation
    label: transition
    durationS: 300
    screen: { task: instructions, text: 'Please sit quietly, and get used to the sensors.' }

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
    screen: { task: instructions, text: 'Each answer is a digit from 0 to 9. Press that key.' }
    cues:
      - do: Advance when the participant is ready.

  - id: level-1
    name: Level 1
    label: control
    durationS: 300
    screen:
      task: mist
      condition: control
      input: digits
      levels: [{ operands: 2, operators: ['+', '-'] }]
      fixedLimitS: 1.2

  - id: level-2
    name: Level 2
    label: control
    durationS: 300
    screen:
      task: mist
      condition: control
      input: digits
      levels: [{ operands: 3, operators: ['+', '-', '*'] }]
      fixedLimitS: 3

  - id: level-3
    name: Level 3
    label: control
    durationS: 300
    screen:
      task: mist
      condition: control
      input: digits
      levels: [{ operands: 4, operators: ['+', '-', '*'] }]
      fixedLimitS: 4

  - id: level-4
    name: Level 4
    label: control
    durationS: 300
    screen:
      task: mist
      condition: control
      input: digits
      levels: [{ operands: 4, operators: ['+', '-', '*', '/'] }]
      fixedLimitS: 5

  - id: ratings
    name: Ratings
    label: transition
    screen: { task: questionnaire, questionnaires: [pss-5, vas], text: 'Thank you. Please wait for the experimenter.' }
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
        say: This visit had the same problems without time pressure, for comparison. How are you feeling now?
