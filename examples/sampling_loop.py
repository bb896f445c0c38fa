"""The sampling half of GRPO against `babygen serve`: groups of answers to fresh puzzles, and their advantages.

It updates no weights. No real model has been trained against this reward.
"""

import argparse
import random

import torch
from babygen_client import babygen_reward, fetch_puzzles
from diffusers import DiffusionPipeline

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pipeline", help="a diffusers pipeline that edits images: a folder or a Hub id")
parser.add_argument("--url", default="http://127.0.0.1:8281")
parser.add_argument("--families", nargs="+", default=["dense_maze", "find_the_shadow", "views_3d"])
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--group", type=int, default=4, help="answers to each puzzle")
parser.add_argument("--size", type=int, default=1024)
parser.add_argument("--steps", type=int, default=10)
parser.add_argument("--device", default="cpu")
options = parser.parse_args()

pipeline = DiffusionPipeline.from_pretrained(options.pipeline).to(options.device)
reward, rng = babygen_reward(options.url), random.Random(0)

for number in range(1, options.rounds + 1):
    task = {"family": rng.choice(options.families), "seed": rng.getrandbits(48), "difficulty": 3}
    ((puzzle, prompt),) = fetch_puzzles(options.url, [task])
    images = pipeline(
        prompt=prompt,
        image=puzzle.resize((options.size, options.size)),  # The judge undoes the stretch.
        num_images_per_prompt=options.group,
        num_inference_steps=options.steps,
        generator=torch.Generator().manual_seed(number),
        output_type="pt",
    ).images
    scores, details = reward(images, [prompt] * options.group, [{"task": task}] * options.group)
    rewards = torch.tensor(scores, dtype=torch.float32)
    advantages = (rewards - rewards.mean()) / (rewards.std() + 1e-4)  # A trainer weights each sample's update by this.
    print(f"round {number}, {task['family']}: rewards {scores}, advantages {advantages.tolist()}, {details['reasons']}")
