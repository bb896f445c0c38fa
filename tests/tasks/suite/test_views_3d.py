import numpy as np
import pytest

from babygen_eval.tasks.procedural.suite.solids.views_3d import views_3d
from tests.tasks.suite.cube_reading import read_building
from tests.tasks.suite.drafts import crop, draft, right_places, seed_count

SEEDS = seed_count(1)
UP = 2
# A seed at difficulty 3 for each form: the arrow's axis and whether there are several colours.
FORMS = {(2, True): 0, "stack": 1, (1, False): 2, (0, False): 8, (2, False): 20, (1, True): 25, (0, True): 40}


def paint_numbers(pixels, fills):
    """From 1; 0 for any other colour."""
    matches = (pixels[..., None, :] == np.array(fills)).all(axis=-1)
    return np.where(matches.any(axis=-1), matches.argmax(axis=-1) + 1, 0)


def arrow_axis(picture, landmarks):
    """The axis along which the arrow stands off from the board, were it lying on the floor; else it hangs above."""
    ys, xs = np.nonzero(paint_numbers(crop(picture, landmarks["panel"]), [landmarks["arrow"]]))
    middle = np.median([xs, ys], axis=1) + landmarks["panel"][:2] - landmarks["origin"]
    beyond = np.linalg.solve(np.transpose(landmarks["axes"][:2]), middle) > landmarks["board"]
    return int(beyond.argmax()) if beyond.any() else UP


def views_along(building, axis, axes):
    """The view, with rows from the top; from above, each way round."""
    nearest_first = np.moveaxis(np.flip(building, axis), axis, 0)
    seen = np.take_along_axis(nearest_first, (nearest_first != 0).argmax(axis=0)[None], axis=0)[0]
    if axis == UP:  # Looking down keeps the sense in which the floor's axes turn in print.
        plan = seen.T if np.linalg.det(axes[:2]) > 0 else seen
        return [np.rot90(plan, turns) for turns in range(4)]
    # Of a wall that shows, what is further left in print is further left to someone who faces it.
    view = seen.T[::-1, :: int(np.sign(axes[1 - axis][0]))]
    return [view[view.any(axis=1)]]


def matching_block_views(picture, landmarks, axis):
    building = read_building(picture, landmarks)
    if len(landmarks["fills"]) == 1:
        building = np.abs(building)
    views = views_along(building, axis, landmarks["axes"])
    assert views[0].min() >= 0, "a colour in the view is hidden in print"
    for box in landmarks["options"]:
        rows, columns = landmarks["grid"]
        ys = (box.top + box.height * (np.arange(rows) + 0.5) / rows).astype(int)
        xs = (box.left + box.width * (np.arange(columns) + 0.5) / columns).astype(int)
        option = paint_numbers(picture[np.ix_(ys, xs)], landmarks["fills"])
        yield any(np.array_equal(option, view) for view in views)


def matching_stack_views(picture, landmarks):
    paints = paint_numbers(crop(picture, landmarks["panel"]), landmarks["fills"])
    layers = []
    for paint in np.unique(paints[paints > 0]):
        ys, xs = np.nonzero(paints == paint)
        layers.append((ys[xs < xs.min() + 2].max(), np.ptp(xs), paint))  # How low its end reaches, and its width.
    assert np.diff(sorted(width for _, width, _ in layers)).min() > 20, "two layers are nearly equally wide"
    from_above = np.zeros(paints.shape[1], int)
    for _, width, paint in sorted(layers, reverse=True):
        from_above[: width // 2] = paint
    for box in landmarks["options"]:
        x, y = map(int, box.centre)
        radius = paint_numbers(picture[y, x : int(box.right)], landmarks["fills"])
        is_match = runs(radius) == runs(from_above)
        if is_match:
            assert np.allclose(ring_ends(radius), ring_ends(from_above), atol=0.05)
        yield is_match


def runs(paints):
    return list(dict.fromkeys(paints[paints > 0].tolist()))


def ring_ends(paints):
    ends = np.array([np.flatnonzero(paints == paint).max() for paint in runs(paints)])
    return ends / ends[-1]


def form(picture, landmarks):
    return (arrow_axis(picture, landmarks), len(landmarks["fills"]) > 1) if "arrow" in landmarks else "stack"


CASES = {(seed, 3) for seed in FORMS.values()} | {(seed, level) for seed in range(SEEDS) for level in range(1, 6)}


@pytest.mark.parametrize(("seed", "difficulty"), sorted(CASES))
def test_only_the_keyed_option_is_the_view_of_the_solid_in_the_pixels(seed, difficulty):
    picture, key, prompt, landmarks = draft(views_3d, seed, difficulty)
    if "arrow" in landmarks:
        axis = arrow_axis(picture, landmarks)
        assert ("arrow" in prompt) == (axis != UP)
        matches = matching_block_views(picture, landmarks, axis)
    else:
        matches = matching_stack_views(picture, landmarks)
    found = {place for place, is_match in enumerate(matches) if is_match}
    assert len(found) == 1
    assert found == right_places(key)


def test_every_form_is_among_the_cases():
    drafts = [draft(views_3d, seed, 3) for seed in FORMS.values()]
    assert [form(each.picture, each.landmarks) for each in drafts] == list(FORMS)
