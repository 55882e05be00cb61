"""CWGAN."""

from collections.abc import Iterator
from functools import cached_property, partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from twins import cwgan_networks as parts
from twins.loop import Batch, Examples, Schedule, Update, adam
from twins.losses import mean_discrepancy, squared_slopes

BATCH_SIZE = 32
ADAM = (2e-3, 0.5, 0.9)
PENALTY_WEIGHT, STATISTICS_WEIGHT, FAULT_WEIGHT = 10.0, 30.0, 0.1


class Twin(nn.Module):
    def __init__(self, examples: Examples) -> None:
        super().__init__()
        (channels, samples), classes = examples.shape, examples.classes
        self.examples, statistics = examples, channels * parts.Statistics.COUNT
        self.encoder, self.decoder = parts.Encoder(channels), parts.Decoder(channels)
        self.cnn = parts.CNN(classes, channels)
        self.generator = parts.FeatureGenerator(classes, channels, samples)
        self.critic = parts.Critic(classes, channels, statistics)
        self.statistics = parts.Statistics(samples)
        self.filters = nn.Buffer(torch.zeros(classes, samples // 2 + 1, channels, 2))
        self.usual = nn.Buffer(torch.zeros(2, classes, statistics))

    def schedules(self) -> Iterator[Schedule]:
        draw, signal = partial(self.examples.draw, BATCH_SIZE), self.examples.shape
        learners = nn.ModuleList([self.encoder, self.decoder, self.cnn])
        yield Schedule([Update(self.preparation_loss, adam(learners, 1e-2, 0.9, 0.999))], draw)
        learners.requires_grad_(False)
        self.generator.last.load_state_dict(self.encoder.state_dict())
        updates = [
            Update(self.critic_loss, adam(self.critic, *ADAM)),
            Update(self.generator_loss, adam(self.generator, *ADAM)),
        ]
        drive = (parts.OSCILLATORS, signal[1] // parts.STRIDE)
        draw = partial(
            draw, code=(parts.CODE_SIZE,), drive=drive, white=signal, tonal=signal, mix=()
        )
        yield Schedule(updates, draw, averaged=self.generator)

    def preparation_loss(self, batch: Batch) -> Tensor:
        white = self.whitened(batch)
        error = F.mse_loss(self.decoder(self.encoder(white)), white)
        return error + F.cross_entropy(self.cnn(batch["x"]), batch["label"])

    def critic_loss(self, batch: Batch) -> Tensor:
        label, mix = batch["label"], torch.special.ndtr(batch["mix"])[:, None]
        twice = label.repeat(2, 1)
        with torch.no_grad():
            windows = torch.cat([self.generated(batch)[1], batch["x"]])
            statistics = self.measure(windows, twice)
        fake_scores, real_scores = self.critic(twice, windows, statistics).chunk(2)
        between = [
            torch.lerp(*windows.chunk(2), mix[:, None]).requires_grad_(),
            torch.lerp(*statistics.chunk(2), mix).requires_grad_(),
        ]
        slopes = (squared_slopes(self.critic(label, *between), *between) + 1e-8).sqrt()
        return PENALTY_WEIGHT * (slopes - 1).square().mean() + (fake_scores - real_scores).mean()

    def generator_loss(self, batch: Batch) -> Tensor:
        label = batch["label"]
        features, fake = self.generated(batch)
        statistics = self.measure(fake, label)
        distance = partial(mean_discrepancy, paired=(label @ label.T).fill_diagonal_(0))
        real_features = self.encoder(self.whitened(batch))
        return (
            distance(strengths(real_features), strengths(features))
            + STATISTICS_WEIGHT * distance(self.measure(batch["x"], label), statistics)
            + FAULT_WEIGHT * F.cross_entropy(self.cnn(fake), label)
            - self.critic(label, fake, statistics).mean()
        )

    def generated(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Generated features, and their windows."""
        noise = (batch[name] for name in ("code", "drive", "white", "tonal"))
        features = self.generator(batch["label"], *noise)
        responses = self.responses[batch["label"].argmax(1)]
        return features, parts.filtered(self.decoder(features), responses)

    def whitened(self, batch: Batch) -> Tensor:
        return parts.filtered(batch["x"], self.whitening[batch["label"].argmax(1)])

    def measure(self, x: Tensor, label: Tensor) -> Tensor:
        centre, spread = label @ self.usual
        return 2 * torch.asinh((self.statistics(x) - centre) / spread / 2)

    @cached_property
    def responses(self) -> Tensor:
        return torch.view_as_complex(self.filters).exp().mT.contiguous()

    @cached_property
    def whitening(self) -> Tensor:
        return 1 / self.responses


def strengths(features: Tensor) -> Tensor:
    return (features.square().mean(2) + 1e-8).log()
