"""Print livetrack's figures beside MediaPipe's and the targets. Exits with 1 if one is missed."""

import argparse

from tools.benchmark import analysis, behaviour, clips, gestures, objects, speed, steadiness, stills
from tools.benchmark.common import Row

SECTIONS = {
    "cost": speed.frame_cost,
    "start": speed.start_and_delay,
    "memory": speed.memory,
    "wobble": steadiness.wobble,
    "expression": clips.expression_kept,
    "agreement": clips.agreement,
    "loss": clips.loss_and_return,
    "still": stills.still_error,
    "confidence": stills.confidence_curve,
    "fairness": stills.fairness,
    "false-faces": stills.false_faces,
    "slow-fit": behaviour.slow_fit,
    "slow": behaviour.promises,
    "gestures": gestures.gestures,
    "joint": analysis.joint_fit,
    "methods": analysis.methods,
    "sync": analysis.sync,
    "analyze": speed.analysis_scale,
    "hands": objects.hands,
    "hearts": objects.hearts,
    "densify": objects.densification,
    "hand-clip": objects.hand_clip,
    "klda-face": objects.klda_face,
    "train": speed.training_scale,
}


def _line(row: Row) -> str:
    def figure(value: float | None, sign: str = "") -> str:
        return "" if value is None else f"{sign}{round(value, 3):.{3 if abs(value) < 999 else 4}g}"

    target = figure(row.at_most, "<= ") + figure(row.at_least, ">= ")
    cells = f"{row.measure:72} {figure(row.ours):>9} {figure(row.peer):>9} {target:>9}"
    return cells + ("  MISSED" if row.missed else "")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    names = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    print(f"{'':72} {'livetrack':>9} {'MediaPipe':>9} {'target':>9}")
    missed = False
    for name in names:
        for row in SECTIONS[name]():
            print(_line(row), flush=True)
            missed |= row.missed
    raise SystemExit(missed)


main()
