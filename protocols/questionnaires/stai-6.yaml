id: stai-6
name: STAI-6
note: >-
  The short form of Marteau and Bekker (1992), scaled to 20 to 80. The reversed items and the scaling are unconfirmed.
  Its wording is licensed: once you have permission, copy this file into your study and fill in the instructions, labels and items.
instructions: ''
scale: { min: 1, max: 4, labels: [] }
items: ['', '', '', '', '', '']
reversed: [1, 4, 5]
scores: [{ id: total, method: mean, times: 20 }]
