# Can et al. (2020), "How Laboratory Experiments Can Be Exploited for Monitoring Stress in the Wild".
# A design's letters: trained in the Laboratory or Daily life, tested in either, labelled by Known Context or Self-Report.
id: lab-to-life
name: Laboratory to daily life
summary: HRV and EDA over two-minute windows, trained and tested in the laboratory or in daily life.
calibrated: false
balanced: false
steps: [impute, { id: correlation-selection, count: 5 }, undersample, min-max]

choices:
  design:
    llkc: { trainOn: lab, testOn: lab, labels: phase }
    llsr: { trainOn: lab, testOn: lab, labels: self-report }
    ddsr: { trainOn: daily, testOn: daily, labels: self-report }
    ldkc: { trainOn: lab, testOn: daily, labels: phase }
    ldsr: { trainOn: lab, testOn: daily, labels: self-report }
  signals:
    both:
      featureSet: can
      steps: [impute, { id: correlation-selection, count: 10 }, undersample, min-max]
    hrv: { featureSet: can-hrv }
    eda: { featureSet: can-eda }
  rows:
    per-session: { averageSpans: true }
    per-window: { averageSpans: false }

models:
  - { id: random-forest, classifier: random-forest }
  - { id: mlp, classifier: { id: mlp, hidden: [5, 5], epochs: 200 } }
  - { id: knn, classifier: { id: knn, k: 3 } }
  # Rows from 0 to 1 lie closer together than standardised ones.
  - { id: svm, classifier: { id: svm, gamma: 10 } }
  - { id: logistic, classifier: logistic }
