"""E4 archives to leave-one-out scores with NeuroKit2, SciPy and scikit-learn. Usage: learn_wrist.py SEGMENTS.csv"""
import json
import sys
import time
import warnings
from pathlib import Path
from zipfile import ZipFile

import neurokit2 as nk
import numpy as np
import pandas as pd
from scipy.signal import butter, find_peaks, sosfiltfilt
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

warnings.simplefilter("ignore")
RATES_HZ = {"BVP": 64, "EDA": 4, "TEMP": 4, "ACC": 32}
WINDOW_S, STEP_S, CALIBRATION_S = 60, 30, 300
SMOOTHING, TONIC = (butter(2, cutoff_hz, fs=4, output="sos") for cutoff_hz in (1, 0.05))
MINUTES = np.arange(4 * WINDOW_S) / 240


def pulse_features(pulse):
    try:
        beats = nk.ppg_findpeaks(nk.ppg_clean(pulse, sampling_rate=64), sampling_rate=64)["PPG_Peaks"]
    except (IndexError, ValueError):
        beats = []
    lengths_ms = np.diff(beats) * 1000 / 64
    valid = (330 < lengths_ms) & (lengths_ms < 1500) & (abs(lengths_ms / np.median(lengths_ms) - 1) < 0.3)
    changes_ms = np.diff(lengths_ms)[valid[:-1] & valid[1:]]
    if changes_ms.size < 6:
        return np.nan, np.nan, np.nan
    return 60000 / lengths_ms[valid].mean(), lengths_ms[valid].std(), np.sqrt(np.mean(changes_ms**2))


def features(pulse, eda, celsius, acceleration):
    smoothed = sosfiltfilt(SMOOTHING, eda)
    phasic = smoothed - sosfiltfilt(TONIC, smoothed)
    rises = find_peaks(phasic, prominence=0.01, distance=4)[1]["prominences"]
    eda_slope, celsius_slope = np.polyfit(MINUTES, np.column_stack([eda, celsius]), 1)[0]
    sizes = [pulse.std() + 1e-3, eda.mean() + 0.01, eda.std() + 1e-3, phasic.std() + 1e-4, rises.sum() + 0.01,
             np.linalg.norm(acceleration, axis=1).std() / 64 + 1e-3]
    return [*pulse_features(pulse), *np.log(sizes), eda_slope / (eda.mean() + 0.1), rises.size, celsius.mean(), celsius_slope]


def windows_of(archive_path, segments):
    with ZipFile(archive_path) as archive:
        signals = [(pd.read_csv(archive.open(f"{name}.csv"), header=None, skiprows=2).to_numpy(float).squeeze(), rate_hz)
                   for name, rate_hz in RATES_HZ.items()]
    baseline, rows, classes = [], [], []
    for segment in segments.itertuples():
        for elapsed_s in range(0, int(segment.end_s - segment.start_s + 1e-6) - WINDOW_S + 1, STEP_S):
            start_s = segment.start_s + elapsed_s
            row = features(*(values[round(start_s * rate_hz):][:WINDOW_S * rate_hz] for values, rate_hz in signals))
            if segment.label != "baseline" or elapsed_s >= CALIBRATION_S:
                rows.append(row)
                classes.append(segment.label == "stress")
            elif elapsed_s + WINDOW_S <= CALIBRATION_S:
                baseline.append(row)
    return np.array(rows) - np.nanmean(baseline, axis=0), classes, [archive_path.stem] * len(classes)


began = time.perf_counter()
manifest = Path(sys.argv[1])
scored = pd.read_csv(manifest).query("label in ['stress', 'baseline', 'rest', 'amusement']")
rows, classes, people = map(np.concatenate, zip(*(windows_of(manifest.parent / file, own) for file, own in scored.groupby("file"))))
scores = {}
for name, classifier in {"svm": SVC(class_weight="balanced"),
                         "forest": RandomForestClassifier(min_samples_leaf=3, class_weight="balanced", random_state=0)}.items():
    model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), classifier)
    scores[name] = balanced_accuracy_score(classes, cross_val_predict(model, rows, classes, groups=people, cv=LeaveOneGroupOut()))
print(json.dumps({"seconds": time.perf_counter() - began, "windows": len(classes), **scores}))
