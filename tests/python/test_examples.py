import runpy
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def track_boxes(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["track_boxes.py", *map(str, arguments)])
    runpy.run_path(str(EXAMPLES / "track_boxes.py"), run_name="__main__")
    return capsys.readouterr().out


def test_each_made_up_person_is_one_track(monkeypatch, capsys):
    assert track_boxes(monkeypatch, capsys).endswith("in 100 frames form 8 tracks\n")


def test_a_track_survives_an_empty_frame(monkeypatch, capsys, tmp_path):
    lines = ["1,-1,0,0,10,10", "1,-1,50,0,10,10", "3,-1,51,0,10,10", "3,-1,90,0,10,10"]
    (tmp_path / "det.txt").write_text("\n".join(lines))
    report = track_boxes(monkeypatch, capsys, tmp_path / "det.txt")
    assert report == "4 detections in 3 frames form 3 tracks\n"
