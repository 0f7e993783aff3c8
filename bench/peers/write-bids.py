"""Times MNE-BIDS writing an hour of EEG, and pandas writing the physiology, for which MNE-BIDS has no writer.

The samples are the first hour of the dataset named first. They are in memory before the clock starts.
"""

import json
import resource
import sys
import time
from pathlib import Path

import mne
import mne_bids
import pandas as pd

HOUR_S = 3600
mne.set_log_level("ERROR")
source, out = map(Path, sys.argv[1:3])

raw = mne.io.read_raw(next(source.rglob("*_eeg.vhdr"))).crop(tmax=HOUR_S, include_tmax=False).load_data()
raw.set_annotations(raw.annotations[raw.annotations.onset < raw.times[-1]])
physio = {}
for file in source.rglob("*_physio.tsv.gz"):
    sidecar = json.loads(file.with_name(file.name.replace(".tsv.gz", ".json")).read_text("utf8"))
    rows = round(HOUR_S * sidecar["SamplingFrequency"])
    physio[file.name] = pd.read_csv(file, sep="\t", names=sidecar["Columns"], nrows=rows, dtype="float32")

began = time.perf_counter()
path = mne_bids.BIDSPath(root=out, subject="P1", session="1", task="recording", run=1)
path = mne_bids.write_raw_bids(raw, path, format="BrainVision", allow_preload=True)
eeg_done = time.perf_counter()
for name, frame in physio.items():
    packing = {"method": "gzip", "compresslevel": 1, "mtime": 0}
    frame.to_csv(path.directory / name, sep="\t", header=False, index=False, na_rep="n/a", compression=packing)
physio_done = time.perf_counter()

megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps({"eeg": eeg_done - began, "physio": physio_done - eeg_done, "megabytes": megabytes}))
