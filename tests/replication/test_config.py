"""From a user's config to the plan, without running anything."""

import json
from copy import deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats
from snakemake.cli import parse_config
from snakemake.utils import update_config

from driftlab._utils.errors import UserError
from driftlab.replication.experiments.checks import check_parameters
from driftlab.replication.experiments.config import complete_config, default_config
from driftlab.replication.experiments.plan import Plan
from driftlab.replication.experiments.sample import SAMPLED, draw_sample

PLAIN = Plan(default_config())
ONE_POINT = {"seeds": [2001], "dimensions": [5], "speeds": [2], "noises": [0], "refit_gaps": [500]}


def plan_for(own):
    """`own` is a config file's text, or what --config made of its arguments."""
    own, merged = yaml.safe_load(own) if isinstance(own, str) else own, default_config()
    merged["automata"]["calibration"] |= ONE_POINT  # its 30,000 runs take a while to list
    update_config(merged, deepcopy(own))
    plan = Plan(complete_config(merged, own))
    check_parameters(plan)
    return plan


def runs_of(plan, target):
    return plan.targets[target].design.runs


BOTH_WAYS = pytest.mark.parametrize(
    "given",
    [lambda key, text: f"{key}: {text}", lambda key, text: parse_config([f"{key}={text}"])],
    ids=["file", "command line"],
)


@BOTH_WAYS
def test_null_removes_a_method(given):
    plan = plan_for(given("methods", "{pasc: null}"))
    assert {run.learner for run in PLAIN.runs} - {run.learner for run in plan.runs} == {"pasc"}


@BOTH_WAYS
def test_another_learner_replaces_a_method_and_a_parameter_amends_it(given):
    plan = plan_for(
        given("methods", "{hat: {learner: knn}, syncstream-pca: {parameters: {chunk_size: 50}}}")
    )
    assert plan.config["methods"]["hat"] == {"learner": "knn"}
    amended = plan.run("spam", "syncstream-pca").parameters
    assert (amended["preset"], int(amended["chunk_size"])) == ("authors", 50)


@BOTH_WAYS
def test_nested_numbers_are_numbers(given):
    plan = plan_for(given("syncstream", "{sizes: [100, 200]}"))
    assert {run.parameters["max_prototypes"] for run in runs_of(plan, "syncstream_fig13")} == {
        100,
        200,
    }


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ("methods: {knn: {parameters: {windwo: 5}}}", "methods.knn: .*window"),
        ("ablations: {drop: {parameters: {unchanged: dorp}}}", "ablations.drop"),
        (
            "generated: {toy: {generator: mixed, parameters: {clases: 9, rows: 1000, seed: 1}}}",
            "did you mean 'classes'",
        ),
        ("automata: {readings: {cell: {automaton: {histroy: 1}}}}", "did you mean 'history'"),
        ("automata: {sample: {speed: [0, 4]}}", "automata.sample.speed"),
        ("automata: {sample: {first_seed: 1900}}", "2001 may not serve both"),
        ("overrides: {syncstream_fig31: {sizes: [9]}}", "did you mean 'syncstream_fig"),
        ("overrides: {syncstream_fig13: {angle_treshold: 45}}", "did you mean 'angle_threshold'"),
        ("overrides: {syncstream_fig13: {angle_threshold: wide}}", "overrides.syncstream_fig13"),
        ("overrides: {syncstream_fig13: {sizes: few}}", "overrides.syncstream_fig13"),
        ("overrides: {syncstream_fig13: {max_prototypes: 700}}", "would become one run"),
    ],
)
def test_a_mistake_is_refused_before_any_job(own, cause):
    with pytest.raises(UserError, match=cause):
        plan_for(own)


@pytest.mark.parametrize("target", PLAIN.with_runs(PLAIN.in_all[:-1]))
def test_an_override_reaches_its_figure_and_no_other(target):
    learner, key = (
        ("ca", "horizon") if target.startswith("ca_") else ("syncstream", "angle_threshold")
    )
    plain, plan = PLAIN, plan_for({"overrides": {target: {key: 45}}})
    changed = [run for run in runs_of(plan, target) if run.learner == learner]
    assert changed
    assert all(run.parameters[key] == 45 for run in changed)
    assert not {run.path(plan.layout) for run in changed} & {
        run.path(plan.layout) for run in plain.runs
    }
    assert all(
        runs_of(plan, name) == runs_of(plain, name) for name in plain.in_all if name != target
    )


@pytest.mark.parametrize(
    ("target", "key", "value", "changed", "spared"),
    [
        ("ca_table1", "lifetime", 400, {"ca", "no-rules"}, {"short"}),
        ("ca_table1", "window", 150, {"windowing"}, {"plain", "once"}),
        ("ca_table1", "noise_rule", False, {"ca"}, {"noise-rule"}),
        ("ca_fig2", "neighbourhood", "von-neumann", {"ca", "no-rules"}, set()),
    ],
)
def test_an_override_leaves_a_control_what_it_is(target, key, value, changed, spared):
    design = plan_for({"overrides": {target: {key: value}}}).targets[target].design
    runs = {(run.stream, run.method): run.parameters for run in design.runs}
    cases = (case for case in design.cases if case["reading"] == "primary")
    found = {c["strategy"] for c in cases if runs[c["stream"], c["method"]].get(key) == value}
    assert changed <= found
    assert not spared & found


def test_an_override_may_be_a_setting_of_the_figure():
    plan = plan_for("overrides: {syncstream_fig13: {sizes: [7, 8]}, ca_table1: {seeds: [9, 10]}}")
    assert plan.notebook_parameters("syncstream_fig13")["sizes"] == [7, 8]
    assert (
        plan.notebook_parameters("syncstream_fig14")["sizes"]
        == default_config()["syncstream"]["sizes"]
    )
    assert {run.seed for run in runs_of(plan, "ca_table1")} == {9, 10}
    assert not set(plan.run_files("ca_table1")) & set(plan.run_files("ca_fig2"))


def test_the_ablations_delays_and_outsiders_come_from_the_config():
    entry = "{mine: {learner: knn, parameters: {k: 3}}}"
    for part, target in [
        ("ablations", "syncstream_ablation"),
        ("delayed", "syncstream_ablation"),
        ("outsiders", "ca_comparison"),
        ("plain_rivals", "ca_comparison"),
    ]:
        assert {"k": 3} in [run.parameters for run in runs_of(plan_for(f"{part}: {entry}"), target)]


def test_a_reading_of_ones_own_changes_the_primary_one_and_null_removes_one():
    mine = "{family: hyperplane, label: Mine, refit_gap: 7, memory: {ca: 77}}"
    plan = plan_for(f"automata: {{readings: {{mine: {mine}, cell: null}}}}")
    cases = plan.targets["ca_readings"].design.cases
    assert "cell" not in {case["reading"] for case in cases}
    own = {(case["stream"], case["method"]) for case in cases if case["reading"] == "mine"}
    runs = [run for run in runs_of(plan, "ca_readings") if (run.stream, run.method) in own]
    assert {run.parameters["gap"] for run in runs} == {7}
    assert {run.parameters.get("lifetime") for run in runs} == {77, None}
    assert runs_of(plan, "ca_table1") == runs_of(PLAIN, "ca_table1")


def test_a_batch_makes_only_the_planned_runs_and_its_command_fits_a_command_line():
    for name, batch in PLAIN.batches.items():
        if recipes := batch.recipes:
            made = sum(len(recipe["methods"]) * len(recipe["seeds"]) for recipe in recipes.values())
            assert made == len(batch.runs), name
            assert len(json.dumps([recipes, batch.methods])) < 2**17, name


def test_the_sample_covers_its_ranges_and_grows_without_changing_its_first_readings():
    settings = default_config()["automata"]
    ranges = settings["sample"]
    drawn = pd.DataFrame(draw_sample(settings | {"sample": ranges | {"size": 2000}}).values())
    assert drawn[: ranges["size"]].to_dict("records") == list(draw_sample(settings).values())
    assert set(drawn.drift) == set(ranges["drifts"])
    assert set(drawn.figure_noise) == set(settings["noise_levels"]) - {0}
    for values, ends in [
        (drawn.clean_threshold, ranges["clean_threshold"]),
        (np.log(drawn.speed), np.log(ranges["speed"])),
        (np.log(drawn.window), np.log(ranges["memory"])),
        (np.log(drawn.lifetime / 2), np.log(ranges["memory"])),
    ]:
        assert stats.kstest(values, stats.uniform(ends[0], np.ptp(ends)).cdf).pvalue > 0.001
    assert (drawn.lifetime / 2 > drawn.window).mean() == pytest.approx(0.5, abs=0.04)


def test_a_sampled_reading_runs_with_the_settings_that_its_row_shows():
    design = PLAIN.targets["ca_readings"].design
    runs = {(run.stream, run.method): run for run in design.runs}
    drawn = {f"{SAMPLED}{n}": own for n, own in draw_sample(default_config()["automata"]).items()}
    cases = [case for case in design.cases if case["experiment"] == "drift"]
    assert {case["reading"] for case in cases} == drawn.keys()
    for case in cases:
        run, own = runs[case["stream"], case["method"]], drawn[case["reading"]]
        given = run.parameters | run.recipe["parameters"]
        assert all(given[key] == own[key] for key in given.keys() & own.keys())
        assert (given["gap"], given["noise"]) == (own["refit_gap"], own["table_noise"])
        assert given.keys() & {"window", "chunk_size", "lifetime"}


def test_the_threshold_follows_the_noise_and_is_one_for_all_strategies():
    design = PLAIN.targets["ca_fig2"].design
    runs = {(run.stream, run.method): run.parameters for run in design.runs}
    found = {
        (case["noise"], runs[case["stream"], case["method"]]["threshold"])
        for case in design.cases
        if case["family"] == "visible"
    }
    assert found == {(0, 0.75), (0.1, 0.7), (0.2, 0.65), (0.3, 0.6), (0.4, 0.55)}


def test_the_calibration_sees_no_reported_seed_and_only_the_c45_rows():
    cases = PLAIN.targets["ca_calibration"].design.cases
    reported = {run.seed for name in PLAIN.in_all for run in runs_of(PLAIN, name)}
    assert not {case["seed"] for case in cases} & reported
    assert {case["base"] for case in cases} == {"dt"}
    for name in ("primary", "nearest"):
        assert {case["strategy"] for case in cases if case[name]} == {"windowing", "ensemble", "ca"}


SHARING_A_NOTEBOOK = {"syncstream_fig9", "syncstream_fig11", "syncstream_fig12"}


@pytest.mark.parametrize("target", sorted(PLAIN.targets.keys() - SHARING_A_NOTEBOOK))
def test_a_notebooks_defaults_are_those_of_the_config(target):
    plan, defaults = PLAIN, {}
    source = Path(plan.notebook_source(target)).read_text()
    exec(source.split('tags=["parameters"]')[1].split("# %%")[0], {}, defaults)
    given = plan.notebook_parameters(target) | {"target": target, "folder": None}
    assert defaults.keys() == given.keys()
    assert all(value in (None, given[name]) for name, value in defaults.items())


def test_a_files_delay_reaches_its_runs_and_its_captions():
    plan = plan_for({"files": {"mine": {"path": __file__, "time": "at", "delay": "48h"}}})
    runs = [run for run in runs_of(plan, "syncstream_table1") if run.stream == "mine"]
    assert {run.protocol["delay"] for run in (*runs, *runs_of(plan, "curves_mine"))} == {"2d"}
    assert plan.run("spam", "knn").delay == 0
    for target in ("syncstream_table1", "curves_mine"):
        assert plan.notebook_parameters(target)["schedules"] == {"mine": "2d late"}


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ({"files": {"mine": {"path": __file__, "delay": "1d"}}}, "files.mine: a duration or"),
        ({"files": {"mine": {"path": __file__, "delay": 1, "label_time": "b"}}}, "not both"),
        ({"revisited": {"timed_streams": ["spam"]}}, "'spam' under timed_streams has no label"),
    ],
)
def test_a_schedule_that_cannot_be_kept_is_refused(own, cause):
    with pytest.raises(UserError, match=cause):
        plan_for(own)
