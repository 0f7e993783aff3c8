id: pss-14
name: Perceived Stress Scale (PSS-14)
note: >-
  Scored 0 to 56. Its wording is licensed: once you have permission, copy this file into your study and fill in the instructions, labels and items.
instructions: ''
scale: { min: 0, max: 4, labels: [] }
items: ['', '', '', '', '', '', '', '', '', '', '', '', '', '']
reversed: [4, 5, 6, 7, 9, 10, 13]
scores: [{ id: total }]
