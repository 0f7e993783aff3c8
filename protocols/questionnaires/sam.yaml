id: sam
name: Self-Assessment Manikin (SAM)
note: >-
  Valence, arousal and dominance, each from 1 to 9. The drawings need permission: put them in your study's media folder
  and name one as each item's image, then fill in the text. Remove the third item and score to leave out dominance.
instructions: ''
scale: { min: 1, max: 9 }
items:
  - { text: '', labels: [] } # Add image: valence.png
  - { text: '', labels: [] }
  - { text: '', labels: [] }
scores:
  - { id: valence, items: [1] }
  - { id: arousal, items: [2] }
  - { id: dominance, items: [3] }
