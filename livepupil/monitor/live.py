"""The live window."""

import time

from pylsl import local_clock
from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QComboBox

from livepupil.monitor.controls import Controls
from livepupil.monitor.dashboard import Dashboard, bar
from livepupil.monitor.feed import HISTORY_S, Feed, has_namesake, no_rows
from livepupil.monitor.gauge import Gauge
from livepupil.monitor.health import TITLES, UNKNOWN, Finding, Grade, examine, verdict
from livepupil.monitor.indicators import Banner, Tile
from livepupil.monitor.series import between, row_at, without_held_values
from livepupil.monitor.theme import em
from livepupil.outputs.streams import AROUSAL_STREAM, LIGHT_STREAM, PUPIL_STREAM
from livepupil.signals import FEEDBACK_CHANNELS

# The window runs beside a game. On a large screen or a slow computer it redraws less often, rather than take more.
CPU_SHARE = 0.08
REFRESH_RANGE_S = (0.066, 1.0)
SILENCE_S = 1.5  # `_arousal` never pauses while the daemon runs


class LiveWindow(Dashboard):
    def __init__(self, name: str | None) -> None:
        super().__init__("seconds from now")
        self.setWindowTitle("livepupil monitor")
        self.feed = Feed(name)
        self.banner, self.gauge, self.controls = Banner(), Gauge(), Controls(self._send)
        self.tiles = {title: Tile(title) for title in TITLES}
        self.picker = QComboBox(placeholderText="Choose a player")
        self.picker.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.picker.setMinimumWidth(em(14))
        self.picker.textActivated.connect(self._pick)
        tiles = bar(*(tile.widget for tile in self.tiles.values()))
        self.arrange(
            [bar(self.banner, self.picker, stretched=self.banner), tiles], {"Arousal now": self.gauge}, self.controls
        )
        self._cpu_s, self._cost_s = time.thread_time(), 0.0
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._refresh)
        self._refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.feed.close()

    def _pick(self, address: str) -> None:
        self.feed.wanted, self.feed.problem = address, ""

    def _send(self, text: str) -> None:
        if player := self.feed.player:
            player.send(text)

    def _refresh(self) -> None:
        now_s = local_clock()
        self.feed.read()
        self._show_players()
        self._show_signals(now_s)
        self._show_health(now_s)
        self._pace()

    def _pace(self) -> None:
        """The cost of a refresh includes the painting that followed the one before."""
        before_s, self._cpu_s = self._cpu_s, time.thread_time()
        self._cost_s += 0.2 * (self._cpu_s - before_s - self._cost_s)
        shortest_s, longest_s = REFRESH_RANGE_S
        self._timer.start(round(1000 * min(max(self._cost_s / CPU_SHARE, shortest_s), longest_s)))

    def _show_players(self) -> None:
        wanted = self.feed.wanted
        addresses = sorted({*self.feed.addresses, *([wanted] if wanted else [])})
        if addresses != [self.picker.itemText(index) for index in range(self.picker.count())]:
            self.picker.clear()
            self.picker.addItems(addresses)
        self.picker.setCurrentIndex(addresses.index(wanted) if wanted else -1)
        self.picker.setVisible(bool(addresses))

    def _show_signals(self, now_s: float) -> None:
        player = self.feed.player
        rows, events = (player.rows, player.events) if player else (no_rows(), ())
        self.traces.show_unit(player.state["pupil_unit"] if player and player.state else None)
        light = without_held_values(rows[LIGHT_STREAM])
        self.traces.draw(rows[PUPIL_STREAM], light, events, now_s, (-HISTORY_S, 0))
        self.field.show_light(row_at(light, now_s, SILENCE_S)[1:])
        feedback = dict(zip(FEEDBACK_CHANNELS, row_at(rows[AROUSAL_STREAM], now_s, 0.5)[1:], strict=True))
        self.gauge.show_values(feedback["level"], feedback["arousal"], feedback["quality"])

    def _show_health(self, now_s: float) -> None:
        player, findings = self.feed.player, [UNKNOWN] * len(TITLES)
        alive = player and not player.closed and len(between(player.rows[AROUSAL_STREAM], now_s - SILENCE_S, now_s))
        if self.feed.problem:
            overall = Finding(Grade.BAD, "Cannot read this daemon.", self.feed.problem)
        elif player is None:
            overall = Finding(Grade.BAD, "No daemon.", "Start “livepupil run”, or choose a player.")
        elif player.state is None and not player.closed:
            overall = Finding(Grade.CAUTION, "Connecting…")
        elif not (alive and player.state):
            overall = Finding(Grade.BAD, "The daemon has stopped.", "This window reconnects when it runs again.")
        else:
            health = player.state["health"]
            findings = examine(health, player.rows[PUPIL_STREAM], now_s, now_s - player.newest_sample_s)
            overall = verdict(findings, health["warnings"])
        self.banner.show_finding(overall)
        for tile, finding in zip(self.tiles.values(), findings, strict=True):
            tile.show_finding(finding)
        heard = bool(alive and player and player.listening)
        self.controls.allow(heard, has_namesake(self.feed.wanted or "", self.feed.addresses))
