# yaml-language-server: $schema=protocol.schema.json
id: stroop-paced
name: Stroop, paced
summary: >-
  Three rounds of congruent and incongruent words after Barreto et al., answered by mouse within 3 s.
unconfirmed:
  - The rounds of 45 congruent trials, 30 incongruent trials and a minute of rest.
  - The 3 s limit, and answering by mouse.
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

  - id: baseline
    name: Baseline
    label: baseline
    durationS: 300
    screen: { task: fixation }
    cues:
      - do: Keep the room quiet.
        say: For the next few minutes, just sit quietly. There is nothing you need to do.

  - id: colour-instructions
    name: Instructions
    label: transition
    screen: { task: instructions, text: 'You will see patches of colour. Choose the name of each colour.' }
    cues:
      - do: Advance when the participant is ready.

  - id: colour-check
    name: Colour check
    label: transition
    screen: { task: stroop, condition: colour-check, trials: 10, input: buttons }
    cues:
      - do: It ends by itself after the last trial.

  - id: instructions
    name: Instructions
    label: transition
    screen:
      {
        task: instructions,
        text: 'Now you will see words. Choose the colour of the ink, whatever the word says. Be quick, and be right.',
      }
    cues:
      - do: Look at the colour check in the log first. Mistakes there may mean a colour-vision deficiency.

  - id: practice
    name: Practice
    label: transition
    screen: { task: stroop, condition: practice, trials: 10, input: buttons }
    cues:
      - do: It ends by itself after the last trial.

  - id: ready
    name: Ready
    label: transition
    screen: { task: instructions, text: 'From now on, each word stays for only 3 seconds.' }
    cues:
      - do: Advance when the participant is ready.

  - repeat: 3
    phases:
      - id: congruent
        name: Congruent
        label: control
        screen: { task: stroop, condition: congruent, trials: 45, limitS: 3, input: buttons }
        cues:
          - do: It ends by itself after the last trial.

      - id: incongruent
        name: Incongruent
        label: stress
        screen: { task: stroop, condition: incongruent, trials: 30, limitS: 3, input: buttons }
        cues:
          - do: It ends by itself after the last trial.

      - id: pause
        name: Rest
        label: recovery
        durationS: 60
        screen: { task: fixation }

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
        say: >-
          Reading is automatic, so a word that names another colour slows everybody down. The task was meant to be a
          strain, and says nothing about your ability. How are you feeling now?
