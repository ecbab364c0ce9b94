import math

import pytest

import wattsplit as ws

SPACE = {
    "rate": {"from": 1e-5, "to": 1.0, "log": True},
    "width": {"from": 8, "to": 64, "step": 8},
    "shape": {"choice": [math.cos, math.sin]},
}


def objective(rate, width, shape):
    assert isinstance(width, int)
    return (math.log10(rate) + 3) ** 2 + ((width - 40) / 16) ** 2 + shape(0)


def test_it_finds_the_minimum_and_repeats():
    search = ws.minimize(objective, SPACE, 35, seed=1)
    assert search.best["shape"] is math.sin and search.best["width"] == 40 and search.best_score < 0.05
    assert search.best_score == search.trials["score"].min() and len(search.trials) == 35
    assert search.trials[:12].equals(ws.minimize(objective, SPACE, 12, seed=1).trials)


def test_it_ends_with_the_space_and_goes_on_after_failures():
    search = ws.minimize(lambda n: n if n > 2 else None if n == 1 else -math.inf, {"n": {"from": 1, "to": 5}})
    assert sorted(search.trials["n"]) == [1, 2, 3, 4, 5] and search.best == {"n": 3}
    with pytest.raises(ZeroDivisionError):
        ws.minimize(lambda n: n / 0, {"n": {"from": 1, "to": 5}})


def test_a_new_search_that_is_told_goes_on_as_the_old_one():
    old, new = ws.minimize(objective, SPACE, 12), ws.Search(SPACE)
    for trial in old.trials.to_dict("records"):
        score = trial.pop("score")
        new.tell(trial, score)
    assert new.ask() == old.ask()


@pytest.mark.parametrize("space", [{}, {"x": (0, 1)}, {"x": {"from": 2, "to": 1}}, {"x": {"choice": []}}])
def test_a_bad_space_is_refused(space):
    with pytest.raises(ws.InputError):
        ws.Search(space)


@pytest.mark.parametrize("change", [{"width": 41}, {"shape": math.tan}, {"rate": "high"}, {"more": 1}])
def test_a_point_outside_the_space_is_refused(change):
    search = ws.Search(SPACE)
    with pytest.raises(ws.InputError):
        search.tell(search.ask() | change, 0)
