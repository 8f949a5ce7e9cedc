"""The example notebook, and the manual's page on the robberies of St. Louis."""

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import eupas
from tests import needs
from tests.test_manual import BLOCK, link_st_louis


def test_the_notebook(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(needs.ROOT / "docs/library.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    client, updates = NotebookClient(notebook, timeout=300), []
    process = client.process_message

    def overhear(message, *rest):
        if message["msg_type"] == "update_display_data":
            updates.append(message["content"]["data"]["text/html"])
        return process(message, *rest)

    client.process_message = overhear
    client.execute(cwd=tmp_path)

    outputs = [output for cell in cells for output in cell.outputs]
    assert [output.text for output in outputs if output.output_type == "stream"] == []
    assert sum("image/png" in output.data for output in outputs) == 4
    assert any("Training eupas on synthetic" in html and "<progress" in html for html in updates)
    pages = "".join(output.data.get("text/html", "") for output in outputs)
    assert "<progress" not in pages and "leaflet" in pages
    for title in (
        "City: synthetic",
        "Model: eupas",
        "Evaluation",
        "Robustness of",
        "Build report",
    ):
        assert f"<b>{title}" in pages
    assert "True" in [output.data["text/plain"] for output in outputs]


def test_st_louis_robberies_in_ten_lines_and_the_rest_of_the_page(tmp_path, monkeypatch, capfd):
    link_st_louis(tmp_path)
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    page = (needs.ROOT / "docs/library.md").read_text("utf-8")
    first, *others = (code for language, code in BLOCK.findall(page) if language == "python")
    assert len(list(filter(None, first.splitlines()))) <= 10
    exec(first, found := {})
    assert capfd.readouterr() == ("", "")

    tracts, robberies, forecast = found["tracts"], found["robberies"], found["forecast"]
    saved = eupas.load("checkpoint")
    assert eupas.to_frame(saved.forecast("robbery", horizon=3)).equals(forecast)
    joined = robberies.to_crs(tracts.crs).sjoin(tracts)
    frame = tracts.join(saved.to_frame(geometry=False))
    assert frame.robbery_observed.to_dict() == joined.groupby("GEOID")["count"].sum().to_dict()
    assert list(forecast.period.unique().astype(str)) == ["2015-12-01", "2016-01-01", "2016-02-01"]
    last_year = joined[joined.date >= "2014-12"].groupby("GEOID")["count"].sum()
    expected = forecast.groupby("region_id").prediction.sum()
    assert expected.sum() == pytest.approx(last_year.sum() / 4, rel=0.25)
    assert expected.corr(last_year) > 0.9
    assert saved.evaluation().targets["robbery"].backtest.beats_plain_methods
    (drawn,) = plt.gcf().axes[0].collections
    np.testing.assert_array_equal(np.unique(drawn.get_array()), np.unique(frame.robbery_forecast))

    for code in others:
        exec(code, found)
    plt.close("all")
