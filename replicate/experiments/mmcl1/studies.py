"""The experiments of the MMC-L1 paper: Figures 1 to 8, and its open question."""

from dataclasses import replace
from functools import partial
from typing import Any

from replicate.data.corrupt import gaussian_noise, missing_block, occluding_block, salt_and_pepper
from replicate.experiments.mmcl1 import figures, findings, optimum
from replicate.experiments.mmcl1.methods import (
    ALPHAS,
    ENERGY,
    PCA_SIZES,
    STEPS,
    WIDER,
    Span,
    ascents,
    margins,
    rivals,
)
from replicate.experiments.mmcl1.occluder import picture_block
from replicate.experiments.mmcl1.readings import ALL_AXES, OTHER, RAW, READINGS, UNIT
from replicate.experiments.protocol import MetaSplit, Protocol
from replicate.experiments.scoring import CLASSIFIERS
from replicate.experiments.splits import FirstSplit, RandomSplit
from replicate.experiments.study import Experiment, Measurement, Paper, Study

GRID = [0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10]
NOISES = {"Gaussian noise": gaussian_noise, "salt and pepper": salt_and_pepper}
BLOCKS = {"missing": missing_block, "occluding": occluding_block}
LEVELS, PERCENTS = GRID[:7], list(range(5, 51, 5))
SIX = margins(ALPHAS, []) | rivals([None])
#: AR has over five times as many training images, and so needs shorter steps.
AR_STEPS = STEPS | {0.5: [1e-3, 1e-4, 3e-5], 1: [1e-4, 1e-5], 5: [1e-5, 1e-6], 10: [1e-6]}

# A PCA that keeps every dimension changes no rate, since all six methods stay within the span of
# the training images. It only makes them quicker.
ORL = Protocol(RandomSplit(5), 10, unit_length=False, reduce=Span(), validation_folds=2)
YALE = replace(ORL, split=MetaSplit("subset", 1, 2), repeats=5)  # only the blocks are random


def _ar(n_train: int, **options: Any) -> Protocol:
    return Protocol(FirstSplit(n_train), 1, unit_length=False, **options)


def _validated(n_train: int) -> Protocol:
    return _ar(n_train, dimensions="all", validation_folds=1)


def _comparison(
    database: str, protocol: Protocol, steps: Any = STEPS, **options: Any
) -> list[Experiment]:
    """The fits of every reading. Only those that tuning chooses among are validated."""
    plain = replace(protocol, validation_folds=0)
    return [
        Experiment(RAW, database, margins(ALPHAS, WIDER) | rivals(PCA_SIZES), protocol, **options),
        Experiment(RAW, database, ascents(steps) | _smaller_pca(), plain, **options),
        Experiment(UNIT, database, SIX, replace(plain, unit_length=True), **options),
    ]


def _smaller_pca() -> dict[str, Any]:
    return {name: rivals([ENERGY])[name] for name in ("LDA-L1", "LDA")}


def _all_axes(database: str, people: int, protocol: Protocol, **options: Any) -> Experiment:
    methods = margins(ALPHAS, [], people - 1) | rivals([None], people - 1)
    return Experiment(ALL_AXES, database, methods, replace(protocol, validation_folds=0), **options)


def _damage(corrupt: Any, amount: float) -> Any:
    keyword = {gaussian_noise: "variance", salt_and_pepper: "density"}.get(corrupt, "fraction")
    return partial(corrupt, **{keyword: amount})


def _noise() -> list[Experiment]:
    experiments = []
    for kind, corrupt in NOISES.items():
        damages = {level: _damage(corrupt, level) for level in LEVELS}
        for level, damage in damages.items():
            tests = {"noisy": damage, "clean": None}
            protocol = replace(ORL, corrupt_train=damage, corrupt_test=tests)
            setting = {"kind": kind, "level": level}
            experiments += _comparison("orl", protocol, size=(64, 64), setting=setting)
            experiments.append(_all_axes("orl", 40, protocol, size=(64, 64), setting=setting))
        protocol = replace(ORL, corrupt_test=damages, validation_folds=0)
        experiments += [Experiment(OTHER, "orl", SIX, protocol, (64, 64), setting={"kind": kind})]
    return experiments


def _blocks() -> list[Experiment]:
    experiments = []
    for kind, corrupt in BLOCKS.items():
        for percent in PERCENTS:
            protocol = replace(YALE, corrupt_train=_damage(corrupt, percent / 100))
            setting = {"kind": kind, "percent": percent}
            experiments += _comparison("yaleb32", protocol, setting=setting)
            experiments.append(_all_axes("yaleb32", 38, protocol, setting=setting))
    for percent in PERCENTS:
        damage = _damage(picture_block, percent / 100)
        protocol = replace(YALE, corrupt_train=damage, validation_folds=0)
        setting = {"kind": "occluding", "percent": percent}
        experiments.append(Experiment(OTHER, "yaleb32", SIX, protocol, setting=setting))
    return experiments


def _sizes() -> list[Experiment]:
    """Each of 19 sizes is a large fit, so α and γ keep to values that do well in Figure 1."""
    raw = margins([0.5, 1], []) | ascents({0.5: [3e-5]}) | rivals([None, ENERGY])
    unit = margins([0.5, 1], []) | rivals([None])
    tunable = margins(ALPHAS, WIDER) | rivals(PCA_SIZES)
    experiments = []
    for n in range(2, 21):
        at_size = partial(Experiment, database="ar120", setting={"n_train": n})
        experiments.append(at_size(RAW, methods=raw, protocol=_ar(n)))
        experiments.append(at_size(UNIT, methods=unit, protocol=replace(_ar(n), unit_length=True)))
        if n % 3 == 1:
            experiments.append(
                at_size("validated", methods=tunable, protocol=_validated(n), for_tuning=True)
            )
    return experiments


def _demonstration() -> list[Experiment]:
    methods = margins([1], []) | rivals([None])
    damages = {level: _damage(salt_and_pepper, level) for level in (0.001, 0.01, 0.1, 0.3)}
    plain = replace(ORL, repeats=2, validation_folds=0)
    protocols = {x: replace(plain, corrupt_train=f, corrupt_test=f) for x, f in damages.items()}
    return [
        Experiment("rates", "orl", methods, protocol, (32, 32), setting={"level": level})
        for level, protocol in protocols.items()
    ]


_HALF = _ar(13, dimensions="all")  # as in Figure 3, which then finds its fits in the cache
_EVERY_STEP = dict.fromkeys(GRID, STEPS[0.1]) | AR_STEPS
_WEIGHT = [
    Experiment(RAW, "ar120", margins(GRID, []) | ascents(_EVERY_STEP), _HALF),
    Experiment(UNIT, "ar120", margins(GRID, []), replace(_HALF, unit_length=True)),
    Experiment("validated", "ar120", margins(ALPHAS, WIDER), _validated(13), for_tuning=True),
]
_AXES = _comparison("ar120", _validated(13), AR_STEPS)
_SWEPT = [1, 2, 3, 4, 6, 8, 10, 15, 20, 25, 30]
_CLASSIFIERS = _comparison(
    "yaleb32", replace(YALE, repeats=1, dimensions=_SWEPT, classifiers=CLASSIFIERS)
)
_OPTIMUM = [Measurement("runs", "orl", optimum.shortfalls, (32, 32))]

PAPER = Paper(
    "MMC-L1: the L1-norm maximum margin criterion",
    [
        Study("weight", "Figure 1: α, on AR", _WEIGHT, findings.weight, figures.weight),
        Study(
            "size", "Figure 2: training size, on AR", _sizes(), findings.training_size, figures.size
        ),
        Study("axes", "Figure 3: the number of axes, on AR", _AXES, findings.axes, figures.axes),
        Study("noise", "Figures 4 and 5: noise, on ORL", _noise(), findings.noise, figures.noise),
        Study(
            "blocks",
            "Figures 6 and 7: blocks, on Yale B",
            _blocks(),
            findings.blocks,
            figures.blocks,
        ),
        Study(
            "classifiers",
            "Figure 8: three classifiers, on Yale B",
            _CLASSIFIERS,
            findings.classifiers,
            figures.classifiers,
        ),
        Study(
            "optimum",
            "Local and global optima, on ORL",
            _OPTIMUM,
            optimum.findings,
            figures.optimum,
        ),
    ],
    Study(
        "demo",
        "Salt and pepper on ORL, at α = 1",
        _demonstration(),
        findings.demonstration,
        figures.demonstration,
    ),
    READINGS,
)
