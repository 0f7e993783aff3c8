id: pss-10
name: Perceived Stress Scale (PSS-10)
note: >-
  Scored 0 to 40. Its wording is licensed: once you have permission, copy this file into your study and fill in the instructions, labels and items.
instructions: ''
scale: { min: 0, max: 4, labels: [] }
items: ['', '', '', '', '', '', '', '', '', '']
reversed: [4, 5, 7, 8]
scores: [{ id: total }]
