"""The report's plots, as PNG. They hold no text of the user's; the page around them names things."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from livepupil.analysis.evaluate import locked
from livepupil.analysis.evaluate.assessment import APPLIED, CORRECTED, RAW, Trace
from livepupil.analysis.evaluate.probe import ProbeScore
from livepupil.analysis.fit.dpsm import PersonFit
from livepupil.analysis.fit.responses import DELAY_S
from livepupil.models.convolution import gamma_response
from livepupil.signals import RING_EDGES_DEG, STEP_RATE_HZ, WEDGES, Floats

# Okabe & Ito's colours, which colour-blind readers can tell apart.
GREY, BLUE, ORANGE, GREEN = "#777777", "#0072B2", "#E69F00", "#009E73"
DOTS_PER_INCH = 130
MAX_POINTS = 3000
MIN_CONTRAST_WEIGHT_S = 0.005  # the data say nothing about the shape of a response with no weight


def ladder(scores: dict[str, list[float]]) -> bytes:
    figure, (axes,) = _figure(9, 0.8 + 0.3 * len(scores))
    _bars(axes, scores, [float(np.mean(values)) for values in scores.values()], highlighted=APPLIED)
    axes.set(xlabel="Share of the pupil's variance removed", xlim=(max(axes.get_xlim()[0], -0.5), 1))
    return _png(figure)


def probe(scores: dict[str, ProbeScore]) -> bytes:
    figure, (axes,) = _figure(4.6, 0.7 + 0.42 * len(scores))
    people = {signal.replace(", ", ",\n"): list(score.by_person.values()) for signal, score in scores.items()}
    _bars(axes, people, [score.median for score in scores.values()], highlighted=CORRECTED)
    rows = np.arange(len(scores))
    axes.vlines([score.chance for score in scores.values()], rows - 0.42, rows + 0.42, color=ORANGE, linewidth=2)
    axes.set(xlabel="Concordance (CCC)", xlim=(min(axes.get_xlim()[0], -0.05), 1))
    return _png(figure)


def locked_response(response: locked.LockedResponse) -> bytes:
    figure, (axes,) = _figure(4.4, 2.7)
    for mean, error, name, colour in zip(response.mean, response.error, (RAW, CORRECTED), (GREY, BLUE), strict=True):
        axes.fill_between(locked.SINCE_S, mean - error, mean + error, color=colour, alpha=0.2, linewidth=0)
        axes.plot(locked.SINCE_S, mean, color=colour, label=name)
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set(xlabel="Time since the event (s)", ylabel="Change of pupil (%)")
    axes.legend(frameon=False)
    return _png(figure)


def response_functions(fits: Sequence[PersonFit]) -> bytes:
    figure, (axes,) = _figure(4.4, 3.4)
    dynamics = [fit.fitted.dynamics for fit in fits]
    luminance = [each.luminance for each in dynamics]
    contrast = [each.contrast for each in dynamics if each.contrast_weight_s > MIN_CONTRAST_WEIGHT_S]
    for responses, colour, name in ((luminance, BLUE, "Luminance"), (contrast, GREEN, "Contrast")):
        for number, response in enumerate(responses):
            curve = gamma_response(*response, DELAY_S)
            time_s, opacity = np.arange(len(curve)) / STEP_RATE_HZ, max(len(fits) ** -0.3, 0.2)
            axes.plot(time_s, curve / curve.max(), color=colour, alpha=opacity, label=None if number else name)
    axes.set(xlabel="Time since the change (s)", ylabel="Response, scaled to its peak")
    axes.legend(frameon=False)
    return _png(figure)


def weight_map(weights: Floats) -> bytes:
    """The engine's regions as the person sees them, with the gaze in the middle."""
    figure = Figure((4.4, 3.4), layout="constrained")
    axes = figure.add_subplot(projection="polar")
    rings = np.vstack([np.full(WEDGES, weights[0]), weights[1:].reshape(-1, WEDGES)]).repeat(8, axis=1)
    angles = np.linspace(0, 2 * np.pi, rings.shape[1] + 1)
    mesh = axes.pcolormesh(angles, [0, *RING_EDGES_DEG], rings, cmap="cividis")
    mesh.set_clim(min(weights.min(), 0.8), max(weights.max(), 1.2))  # so that a flat map looks flat
    axes.set_xticks([])
    axes.set_yticks(RING_EDGES_DEG[2:], [f"{edge:g}°" for edge in RING_EDGES_DEG[2:]], fontsize=8)
    for label in axes.get_yticklabels():
        label.set_bbox({"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1})
    axes.grid(False)
    figure.colorbar(mesh, label="Weight, over the mean weight")
    return _png(figure)


def trace(recording: Trace) -> bytes:
    figure, (light, pupil) = _figure(9, 3.6, heights=(1, 2.4))
    every = slice(None, None, -(-len(recording.time_s) // MAX_POINTS))
    time_s, raw, corrected = recording.time_s - recording.time_s[0], recording.pupil, recording.corrected
    light.plot(time_s[every], recording.cd_m2[every], color=ORANGE, linewidth=1)
    light.set(ylabel="Light (cd/m²)")
    predicted = raw - corrected + np.nanmean(corrected)
    for values, name, colour in ((raw, RAW, GREY), (predicted, "From light", ORANGE), (corrected, CORRECTED, BLUE)):
        pupil.plot(time_s[every], values[every], color=colour, linewidth=1, label=name)
    pupil.set(xlabel="Time (s)", ylabel=f"Pupil ({'mm' if recording.unit == 'mm' else 'arbitrary'})")
    figure.legend(frameon=False, ncols=3, loc="outside upper right")
    return _png(figure)


def _bars(axes: Axes, people: dict[str, list[float]], centres: Sequence[float], highlighted: str) -> None:
    axes.barh(list(people), centres, 0.65, color=[BLUE if name == highlighted else "#bbbbbb" for name in people])
    for row, values in enumerate(people.values()):
        if len(values) > 1:
            axes.plot(values, row + np.linspace(-0.18, 0.18, len(values)), ".", color="black", markersize=4)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.invert_yaxis()


def _figure(width: float, height: float, heights: Sequence[float] = (1,)) -> tuple[Figure, list[Axes]]:
    figure = Figure((width, height), layout="constrained")
    panels = list(figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
    return picture.getvalue()
