# "Performance Evaluation of EEG Based Mental Stress Assessment Approaches for Wearable Devices".
# The paper gives no layer sizes. Its 50 epochs are of batches of 2,000, which is more than most studies have windows.
id: eeg-realtime
name: EEG comparison
summary: A CNN on the waveform against an SVM, a tree and logistic regression, on band features and on the CNN's own.
unreliableDuringSpeech: true
featureSet: eeg-spectra
steps: [standardise]

choices:
  labels:
    task: { labels: phase }
    alpha-asymmetry:
      labels: alpha-asymmetry
      caution: These labels are computed from the EEG being classified, so the score measures a formula and not stress.

models:
  - { id: cnn, featureSet: eeg-waveform, steps: [], classifier: cnn }
  - { id: svm, classifier: svm }
  - { id: tree, classifier: tree }
  - { id: logistic, classifier: logistic }
  - id: cnn-svm
    name: SVM on CNN features
    featureSet: eeg-waveform
    steps: &learned [cnn-features, standardise]
    classifier: svm
  - id: cnn-tree
    name: Tree on CNN features
    featureSet: eeg-waveform
    steps: *learned
    classifier: tree
  - id: cnn-logistic
    name: Logistic on CNN features
    featureSet: eeg-waveform
    steps: *learned
    classifier: logistic
