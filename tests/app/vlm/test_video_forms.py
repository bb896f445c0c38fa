import shutil

import numpy as np
import pytest

from babygen_eval.tasks.io.dataset import TaskFilter
from babygen_eval.tasks.io.pictures import load_picture
from tests.app.vlm.bench import FIRST, pictures_in, says
from tests.loopback import Loopback
from tests.video_forms import write_form


@pytest.mark.parametrize(("form", "has_key"), [("PNG", True), ("folder", False)])
def test_the_vlm_is_shown_the_answer_frame(bench, form, has_key):
    task, path = bench.task(FIRST), bench.output("right", FIRST)
    answer = load_picture(path)
    path.unlink()
    write_form(form, path, load_picture(task.image), answer)
    shutil.copy(task.image, task.answer_image)
    with Loopback(lambda _: says('{"seen": "Both ring B.", "match": true}')) as server:
        bench.score(server, "only", derive_keys=not has_key, models=["right"], filter=TaskFilter([str(FIRST)]))
    (seen,) = server.posts
    np.testing.assert_array_equal(pictures_in(seen)[2], answer)
    assert (bench.rows()["right", FIRST].opinions[0].reason == "no_key") != has_key
