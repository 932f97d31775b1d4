"""Plot the pupil around each kind of marker in a recording, before and after correction.

python marker_averages.py session.xdf averages.png [--name NAME]
"""

import argparse
import json
import sys
from collections import defaultdict

import numpy as np
import pyxdf
from matplotlib.figure import Figure

LAGS_S = np.arange(-0.5, 3.0, 0.02)
LONGEST_GAP_S = 0.5  # a blink is bridged; an epoch with a longer gap is left out


def marker_times(events: dict) -> dict[str, list[float]]:
    times = defaultdict(list)
    for time_s, (text,) in zip(events["time_stamps"], events["time_series"], strict=True):
        event = json.loads(text)
        if event["event"] == "marker":
            times[event["text"]].append(time_s)
    return times


def epochs(pupil: dict, channel: str, onsets_s: list[float]) -> list[np.ndarray]:
    """The channel around each onset, less its mean before the onset."""
    labels = [entry["label"][0] for entry in pupil["info"]["desc"][0]["channels"][0]["channel"]]
    good = pupil["time_series"][:, labels.index("quality")] > 0
    time_s, values = pupil["time_stamps"][good], pupil["time_series"][good, labels.index(channel)]
    traces = []
    for onset_s in onsets_s:
        wanted_s = onset_s + LAGS_S
        first, last = np.searchsorted(time_s, wanted_s[[0, -1]])
        if np.diff([wanted_s[0], *time_s[first:last], wanted_s[-1]]).max() <= LONGEST_GAP_S:
            trace = np.interp(wanted_s, time_s[first:last], values[first:last])
            traces.append(trace - trace[LAGS_S < 0].mean())
    return traces


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording")
    parser.add_argument("picture")
    parser.add_argument("--name", default="livepupil")
    arguments = parser.parse_args()
    streams = {stream["info"]["name"][0]: stream for stream in pyxdf.load_xdf(arguments.recording)[0]}
    pupil, events = streams.get(f"{arguments.name}_pupil"), streams.get(f"{arguments.name}_events")
    if not (pupil and events and (markers := marker_times(events))):
        sys.exit(f"The recording has no markers of a daemon named {arguments.name}. It holds {', '.join(streams)}.")

    figure = Figure(figsize=(9, 4), layout="constrained")
    for axes, channel in zip(figure.subplots(1, 2, sharey=True), ("pupil", "corrected"), strict=True):
        axes.set(title=channel, xlabel="time from marker (s)", ylabel="change of diameter")
        for text, onsets_s in markers.items():
            if traces := epochs(pupil, channel, onsets_s):
                mean = np.mean(traces, axis=0)
                axes.plot(LAGS_S, mean, label=f"{text} (n={len(traces)})".replace("$", r"\$"))
                print(f"{channel}, {text}: {len(traces)} epochs, peak {mean[np.abs(mean).argmax()]:+.3f}")
        axes.legend()
    figure.savefig(arguments.picture)


if __name__ == "__main__":
    main()
