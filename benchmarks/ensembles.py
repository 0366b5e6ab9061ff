"""The forest beside scikit-learn's. Run: python -m benchmarks.ensembles"""

from sklearn.ensemble import RandomForestRegressor

import eatlab as el
from benchmarks.timing import report, seconds


def main(n=5000, m=6):
    data = el.simulate.single_output(n, m)
    peer = RandomForestRegressor(50, min_samples_split=6, max_features=m // 3, oob_score=True)
    forest, lifted, boosted = el.RFEAT(), el.RFEAT(envelop=True), el.EATBoost()
    theirs, *fits = seconds(
        lambda: peer.fit(data.X, data.Y["y1"]),
        *(lambda model=model: model.fit(data.X, data.Y) for model in (forest, lifted, boosted)),
        repeats=3,
    )
    report(f"RFEAT().fit beside scikit-learn, {n:,} × {m}", fits[0], theirs, 2.5)
    report("EATBoost().fit beside scikit-learn's forest", fits[2], theirs, None)
    report("importance beside the fit", *seconds(forest.importance, repeats=2), fits[0], None)
    for model, fit in zip((forest, lifted, boosted), fits, strict=True):
        for measure in ("radial_output", "radial_input", "directional"):
            (time,) = seconds(
                lambda model=model, measure=measure: model.efficiency(measure=measure), repeats=2
            )
            report(f"{measure} beside the fit, {model!r}", time, fit, None)


if __name__ == "__main__":
    main()
