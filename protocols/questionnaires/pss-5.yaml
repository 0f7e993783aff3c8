id: pss-5
name: PSS-5
note: >-
  The five-mood rating of Can et al. (2020), scored 5 to 30. This wording is Stresslab's own and has not been validated.
  The paper puts 15 in both classes; here high means above 15.
instructions: Think of the last few minutes.
scale: { min: 1, max: 6, labels: [Not at all, Extremely] }
items:
  - How happy did you feel?
  - How cheerful did you feel?
  - How angry did you feel?
  - How sad did you feel?
  - How frustrated did you feel?
reversed: [1, 2]
scores: [{ id: total }]
selfReport: { score: total, highAbove: 15 }
