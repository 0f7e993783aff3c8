"""Body features in NeuroKit2. Usage: body.py SIGNALS_JSON. Prints median ms, and the results for comparison."""
import json
import sys
import time
import warnings

import neurokit2 as nk
import numpy as np

warnings.filterwarnings("ignore")
with open(sys.argv[1]) as file:
    ecg, pulse, eda = (np.array(values) for values in json.load(file))


def variability(peaks, rate):
    return nk.hrv_time(peaks, rate).HRV_MeanNN[0], nk.hrv_frequency(peaks, rate)


def timed(work):
    seconds = []
    for _ in range(30):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    return 1000 * np.median(seconds), result


ecg_ms, (interval_ms, _) = timed(lambda: variability(nk.ecg_findpeaks(nk.ecg_clean(ecg, 700), 700)["ECG_R_Peaks"], 700))
pulse_ms, _ = timed(lambda: variability(nk.ppg_findpeaks(nk.ppg_clean(pulse, 64), 64)["PPG_Peaks"], 64))
eda_ms, parts = timed(lambda: nk.eda_phasic((eda - eda.mean()) / eda.std(), 4, method="cvxeda"))
print(json.dumps({"ecgMs": ecg_ms, "pulseMs": pulse_ms, "edaMs": eda_ms, "intervalMs": interval_ms, "phasic": list(parts.EDA_Phasic * eda.std())}))
