import cv2

from babygen_eval import score_outputs
from tests.video_forms import write_folder, write_form


def test_an_animation_and_a_folder_measure_as_their_answer_frame_does(run, backbone):
    answer = cv2.GaussianBlur(run.right(0), (0, 0), 2)
    run.put(0, answer)
    write_form("PNG", run.output(0, "animation"), run.puzzle(0), answer)
    run.output(0, "folder").parent.mkdir(parents=True)
    write_folder(run.output(0, "folder", suffix=""), [run.puzzle(0), answer])
    options = {"limit": 1, "report": False, "lpips": True, "lpips_weights": backbone()}
    repaint = {
        row.model: row.lpips_repaint
        for row in score_outputs(run.generated, run.data, out=run.results, **options).rows()
    }
    assert repaint["animation"] == repaint["folder"] == repaint["model"] > 0
