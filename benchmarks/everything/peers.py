"""Other packages' versions of the jobs. Each imports its own package, so that it alone needs it."""

import itertools

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks.everything.job import LARGE, after, call, fitting
from benchmarks.everything.tables import REALISTIC


def deapack(name, roles=None, **options):
    """One of its models, or a function of the data. Slacks are left out wherever they can be."""

    def run(d):
        import deapack

        named = {"dmu": "firm"} if roles and "period" in roles else {}
        data = deapack.DEAData.from_frame(
            d.flat, inputs=[*d.X], outputs=[*d.Y], **named, **(roles or {})
        )
        found = getattr(deapack, name)
        return found(**options).fit(data) if isinstance(found, type) else found(data, **options)

    return slow(run)


def deapack_network(d):
    import deapack

    stages = deapack.TwoStageSeriesSpec([*d.X][:-1], [*d.X][-1], [*d.Y])
    model = deapack.KaoHwangDEA(projection="none")
    return model.fit(deapack.NetworkData.from_frame(d.frame, spec=stages))


def dealib(name):
    def run(d):
        import dealib

        function = getattr(dealib, name)
        return function(d.X.to_numpy(), d.Y.to_numpy(), rts="vrs", orientation="output")

    return slow(run)


def dealib_malmquist(d):
    from dealib import malmq

    X, Y = d.panel
    years = [(X.xs(t, level=1).to_numpy(), Y.xs(t, level=1).to_numpy()) for t in X.index.levels[1]]
    return [malmq(*a, *b, rts="crs", orientation="output") for a, b in itertools.pairwise(years)]


def pyfrontier_scores(d):
    from Pyfrontier.frontier_model import EnvelopDEA

    EnvelopDEA("VRS", "out").fit(d.X.to_numpy(), d.Y.to_numpy())


def pyfrontier_ratings(d):
    from Pyfrontier.frontier_model import MultipleDEA

    model = MultipleDEA("CRS", "in")
    model.fit(d.X.to_numpy(), d.Y.to_numpy())
    return model.cross_efficiency


def pysfa(d):
    from pysfa.SFA import SFA

    model = SFA(np.log(d.Y["y0"].to_numpy()), np.log(d.X.to_numpy()))
    model.optimize()
    return model.get_technical_efficiency()


def pystoned(d):
    """Its regression alone, by the local Ipopt, which must be on the path."""
    from pystoned.CNLS import CNLS
    from pystoned.constant import CET_MULT, OPT_LOCAL

    CNLS(d.Y["y0"].to_numpy(), d.X.to_numpy(), cet=CET_MULT).optimize(OPT_LOCAL, "ipopt")


def forest(d):
    model = RandomForestRegressor(50, min_samples_split=6, max_features=1 / 3, oob_score=True)
    return model.fit(d.X, d.Y.squeeze(axis=1))


def slow(function, shapes=REALISTIC):
    """The packages of this field take minutes on all the tables, so they get the realistic ones."""
    return call(function, largest=LARGE, shapes=shapes)


PANEL, RADIAL = {"period": "period"}, {"orientation": "output", "returns_to_scale": "vrs"}
PEERS = {
    "scikit-learn: tree": call(fitting(lambda: DecisionTreeRegressor(min_samples_split=6))),
    "scikit-learn: forest": call(forest),
    "DEAPack: radial": deapack("RadialDEA", compute_slacks=False, **RADIAL),
    "DEAPack: slacks": deapack("RadialDEA", **RADIAL),
    "DEAPack: FDH": deapack("FDH", orientation="output", compute_slacks=False),
    "DEAPack: bads": deapack("UndesirableSBM", {"bad_outputs": "bad"}),
    "DEAPack: super-SBM": deapack("SuperSBM", returns_to_scale="vrs"),
    "DEAPack: range": deapack("RangeDirectionalDEA"),
    "DEAPack: elasticity": deapack("scale_elasticity", orientation="output"),
    "DEAPack: Malmquist": deapack("MalmquistDEA", PANEL),
    "DEAPack: biennial": deapack("BiennialMalmquistDEA", PANEL),
    "DEAPack: Hicks-Moorsteen": deapack("HicksMoorsteenDEA", PANEL, returns_to_scale="crs"),
    "DEAPack: Luenberger": deapack("LuenbergerDEA", PANEL),
    "DEAPack: metafrontier": deapack("RadialMetafrontierDEA", {"group": "group"}),
    "DEAPack: network": slow(deapack_network),
    "dealib: radial": dealib("dea"),
    "dealib: super-efficiency": dealib("sdea"),
    "dealib: Malmquist": slow(dealib_malmquist),
    "Pyfrontier: radial": slow(pyfrontier_scores),
    "Pyfrontier: cross-efficiency": slow(pyfrontier_ratings),
    "pysfa: SFA": slow(pysfa, REALISTIC[:1]),
    "pyStoNED: CNLS": slow(pystoned, REALISTIC[:1]),
    "SciPy: hull": slow(lambda d: ConvexHull(d.frame)),
    "pandas: CSV": after(lambda d: d.frame.to_csv("a.csv"), lambda *_: pd.read_csv("a.csv")),
}
