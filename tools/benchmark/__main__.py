"""Print livetrack's figures beside MediaPipe's and the targets. Exits with 1 if one is missed."""

import argparse

from tools import data
from tools.benchmark import (
    ablation,
    analysis,
    behaviour,
    cameras,
    clips,
    controls,
    finding,
    gestures,
    interfaces,
    new_hands,
    objects,
    room,
    scale,
    signals,
    single_solve,
    speed,
    steadiness,
    stills,
    unattended,
)
from tools.benchmark.common import print_rows

SECTIONS = {
    "cost": speed.frame_cost,
    "frames": speed.other_frames,
    "live": interfaces.live,
    "track": interfaces.track,
    "detect": interfaces.detect,
    "subscribe": interfaces.subscribe,
    "arca": interfaces.arca,
    "analyze-scale": scale.analyze,
    "sync-scale": scale.sync,
    "train-scale": scale.train,
    "cameras": cameras.many,
    "proxy": cameras.proxy,
    "wobble": steadiness.wobble,
    "expression": clips.expression_kept,
    "agreement": clips.agreement,
    "loss": clips.loss_and_return,
    "still": stills.still_error,
    "confidence": stills.confidence_curve,
    "fairness": finding.fairness,
    "rolled": finding.rolled,
    "room": room.small_faces,
    "false-faces": finding.false_faces,
    "head-pose": stills.head_pose,
    "pupils": stills.pupils,
    "pose": controls.pose,
    "blinks": controls.blinks,
    "table": signals.table,
    "start": signals.start_independence,
    "cross-talk": signals.cross_talk,
    "shut-eyes": signals.shut_eyes,
    "gaze": signals.gaze,
    "switches": signals.switches,
    "frame-rate": signals.frame_rates,
    "ablation-template": ablation.template,
    "ablation-graph": ablation.graph,
    "single-solve": single_solve.single_solve,
    "ablation-slow": ablation.slow_refit,
    "slow-fit": behaviour.slow_fit,
    "slow": behaviour.promises,
    "gestures": gestures.gestures,
    "joint": analysis.joint_fit,
    "methods": analysis.methods,
    "sync": analysis.sync,
    "hands": objects.hands,
    "hearts": objects.hearts,
    "densify": objects.densification,
    "hand-clip": objects.hand_clip,
    "new-hands": new_hands.new_hands,
    "klda-face": objects.klda_face,
    "faults": unattended.faults,
    "ctrl-c": unattended.stopping,
    "stream-delay": unattended.stream_delay,
    "subscribers": unattended.subscribers,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    names = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    data.BUILD.mkdir(exist_ok=True)
    raise SystemExit(print_rows(row for name in names for row in SECTIONS[name]()))


main()
