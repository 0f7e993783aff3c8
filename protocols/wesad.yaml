# yaml-language-server: $schema=protocol.schema.json
id: wesad
name: WESAD
summary: >-
  Baseline, amusement, a TSST and two meditations after Schmidt et al. (2018), in orders A and B. The lab supplies the clips and the audio.
unconfirmed:
  - The posture. About half of the original participants stood, except in meditation.
  - Whether preparation counted as stress. Here it has its own label.
  - The questionnaire keys, which are the usual ones and not WESAD's reordered forms. The stress rating is an addition.
groups: [A, B]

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
    durationS: 1200
    screen: { task: fixation }
    cues:
      - do: Offer neutral magazines at a table.
        say: For the next few minutes, just sit quietly. There is nothing you need to do.

  - id: ratings-baseline
    name: Ratings
    label: transition
    screen:
      {
        task: questionnaire,
        questionnaires: [panas, stai-6, sam, vas],
        text: 'Thank you. Please wait for the experimenter.',
      }
    cues:
      - do: Advance when every question is answered.
        say: Please answer the questions on the screen.

  - group: A
    phases:
      - phases: &amusement
          - id: amusement
            name: Amusement
            label: amusement
            durationS: 392
            screen: { task: video, file: amusement.mp4, text: 'Please watch the clips.' }
            cues:
              - do: The film holds eleven funny clips, each followed by 5 s of neutral footage.

          - id: ratings-amusement
            name: Ratings
            label: transition
            screen:
              {
                task: questionnaire,
                questionnaires: [panas, stai-6, sam, vas],
                text: 'Thank you. Please wait for the experimenter.',
              }
            cues:
              - do: Advance when every question is answered.
                say: Please answer the questions on the screen.

      - phases: &meditation
          - id: meditation-1
            name: Meditation 1
            label: meditation
            durationS: 420
            eyes: closed
            screen: { task: audio, file: meditation.mp3, text: 'Close your eyes, and breathe slowly.' }
            cues:
              - say: Sit comfortably, close your eyes and follow the recording.

          - id: ratings-meditation-1
            name: Ratings
            label: transition
            screen:
              {
                task: questionnaire,
                questionnaires: [panas, stai-6, sam, vas],
                text: 'Thank you. Please wait for the experimenter.',
              }
            cues:
              - do: Advance when every question is answered.
                say: Please answer the questions on the screen.

      - phases: &stress
          - id: briefing
            name: Briefing
            label: transition
            speech: true
            cues:
              - say: >-
                  You will tell three personnel specialists about your strengths and weaknesses, without notes. Make the best
                  impression that you can. Prepare until the timer ends.

          - id: preparation
            name: Preparation
            label: preparation
            durationS: 180
            screen: { task: countdown, text: 'Prepare to talk about your strengths and weaknesses.' }

          - id: speech
            name: Speech
            label: stress
            durationS: 300
            speech: true
            panel:
              silencePrompts:
                - Your time is not up. Keep going.
            screen: { task: instructions, text: 'Give your talk.' }
            cues:
              - do: Hold eye contact and show no expression.
                say: Begin your talk now.

          - id: arithmetic
            name: Arithmetic
            label: stress
            durationS: 300
            speech: true
            panel: { counting: { from: 2023, step: -17 } }
            screen: { task: instructions, text: 'Count aloud from 2023, taking away 17 each time.' }
            cues:
              - do: The panel screen shows each right answer.
                say: Stop there. Now count aloud from 2023, taking away 17 each time, as fast as you can.
              - atS: 15
                do: >-
                  After any error, say:
                say: That is wrong. Go back to 2023.

          - id: ratings-stress
            name: Ratings
            label: transition
            screen:
              {
                task: questionnaire,
                questionnaires: [panas, stai-6, sam, vas, sssq],
                text: 'Thank you. Please wait for the experimenter.',
              }
            cues:
              - do: Advance when every question is answered.
                say: Please answer the questions on the screen.

          - id: rest
            name: Rest
            label: recovery
            durationS: 600
            screen: { task: instructions, text: 'Please rest.' }
            cues:
              - say: That task is over. Please rest for a while.

  - group: B
    phases:
      - phases: *stress
      - phases: *meditation
      - phases: *amusement

  - id: meditation-2
    name: Meditation 2
    label: meditation
    durationS: 420
    eyes: closed
    screen: { task: audio, file: meditation.mp3, text: 'Close your eyes, and breathe slowly.' }
    cues:
      - say: Sit comfortably, close your eyes and follow the recording.

  - id: ratings-meditation-2
    name: Ratings
    label: transition
    screen:
      {
        task: questionnaire,
        questionnaires: [panas, stai-6, sam, vas],
        text: 'Thank you. Please wait for the experimenter.',
      }
    cues:
      - do: Advance when every question is answered.
        say: Please answer the questions on the screen.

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
          The tasks were built to be stressful, and the interviewers were told not to react. Nobody is judging how you
          did. They were members of our team, not personnel specialists. How are you feeling now?
