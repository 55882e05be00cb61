import pandas as pd
import pytest

import rarefault
from rarefault import simulate
from rarefault.report import Note, Plot, answer_evidence

pytestmark = pytest.mark.slow


@pytest.mark.filterwarnings("ignore:The healthy data itself")
def test_healthy_is_not_green_where_the_physics_shows_a_fault():
    # The motors that are called healthy already have a broken bar.
    motors = simulate.induction({"rotor_bar": 5, "healthy": 1}, seconds=6, rate=1000)
    motors.info[["label", "fault"]] = "healthy"
    model = rarefault.Diagnoser(random_state=0).fit(motors.take(range(5))).model_
    answer = pd.Series(
        {"prediction": "healthy", "confidence": 0.9, "p_healthy": 0.9, "p_abnormal": 0.1}
        | {"novel": False, "reason": "as usual", "problem": ""}
    )
    assert answer_evidence(model, motors.take([5]), answer)[0].tone == "good"
    badge, blocks = answer_evidence(model, motors.take([0]), answer)
    notes = [block for block in blocks if isinstance(block, Note)]
    assert {badge.tone} == {note.tone for note in notes} == {"warning"}
    assert "broken rotor bar" in notes[-1].text


def test_an_unknown_fault_shows_as_abnormal_with_its_finding(tmp_path, open_report):
    model = rarefault.Diagnoser(random_state=0).fit(simulate.pmsm({"healthy": 12}))
    new = simulate.pmsm({"healthy": 3, "short_15": 1}, seed=1)
    answers = rarefault.predict(model, new, report=tmp_path)
    assert answers.loc[3, ["prediction", "finding"]].tolist() == ["abnormal", "stator"]

    page = open_report(tmp_path / "report.html")
    first_row = page.locator("tbody tr").first
    assert first_row.locator(".badge.bad").text_content() == "abnormal"
    assert "stator" in first_row.text_content()
    section = page.locator(first_row.get_by_role("link").get_attribute("href"))
    assert section.locator(".tiles .badge.bad").all_text_contents() == ["abnormal", "stator"]
    assert section.locator(".good").count() == 0 and "guess" not in section.text_content()


def test_a_series_shows_each_temperature_beside_the_expected_one(unpacked):
    model = rarefault.Diagnoser(random_state=0).fit(simulate.gearbox(20)).model_
    hot = model.cut(simulate.gearbox(1, overheat_days=1, seed=1), None).take([0])
    blocks = answer_evidence(model, hot, model.answer(hot)[0].iloc[0])[1]
    [bearing] = [block for block in blocks if isinstance(block, Plot) and block.title == "bearing"]
    measured, expected = (unpacked(trace["y"]) for trace in bearing.traces)
    running = hot.signals[0][hot.channels.index("speed")] > 0  # It overheats only then.
    assert (measured - expected)[running].mean() > 3
