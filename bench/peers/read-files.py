"""`make FILE HOURS` writes the standard rig as EDF+. `read FILE` times pyEDFlib and MNE on it. `xdf FILE` times pyxdf."""
import json
import resource
import sys
import time

import numpy as np

RATES_HZ = [500] * 128 + [700] * 8 + [64, 4, 4, 32, 32, 32]
LOOP_S = 60
mode, path = sys.argv[1:3]


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def make():
    from pyedflib import highlevel

    random = np.random.default_rng(1)
    headers = [highlevel.make_signal_header(f'E{index + 1}', sample_frequency=rate) for index, rate in enumerate(RATES_HZ)]
    highlevel.write_edf(path, [random.normal(0, 20, LOOP_S * rate) for rate in RATES_HZ], headers)
    with open(path, 'r+b') as file:
        header = bytearray(file.read(256))
        file.seek(int(header[184:192]))
        minute = np.fromfile(file, np.uint8).reshape(LOOP_S, -1)
        stamp_at = 2 * sum(RATES_HZ)
        total_s = round(3600 * float(sys.argv[3]))
        for record in range(LOOP_S, total_s):
            row = minute[record % LOOP_S]
            file.write(row[:stamp_at].tobytes() + (b'+%d\x14\x14' % record).ljust(len(row) - stamp_at, b'\0'))
        file.seek(236)
        file.write(b'%-8d' % total_s)
    return {}


def read():
    import mne
    import pyedflib

    def with_pyedflib():
        with pyedflib.EdfReader(path) as reader:
            for channel in range(reader.signals_in_file):
                reader.readSignal(channel)

    def with_mne():
        # One rate at a time, or MNE would resample everything to the highest.
        for rate in set(RATES_HZ):
            names = [f'E{index + 1}' for index, each in enumerate(RATES_HZ) if each == rate]
            mne.io.read_raw_edf(path, include=names, preload=True, verbose='error')

    return {'pyedflib': seconds(with_pyedflib), 'mne': seconds(with_mne)}


def xdf():
    try:
        import pyxdf
    except ImportError:
        return {}
    return {'pyxdf': seconds(lambda: pyxdf.load_xdf(path))}


result = {'make': make, 'read': read, 'xdf': xdf}[mode]()
print(json.dumps({**result, 'megabytes': resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
