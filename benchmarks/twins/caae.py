"""CAAE."""

from collections.abc import Iterator
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from twins.layers import MLP, Stack
from twins.loop import Batch, Examples, Schedule, Update, adam
from twins.losses import as_fake, as_real

BATCH_SIZE, CODE_SIZE, FILTERS, WIDTH = 64, 8, 16, 128
FROM_PRIOR = BATCH_SIZE // 2
CODE_NOISE, CLASS_WEIGHT = 0.03, 0.1


class Encoder(nn.Module):
    def __init__(self, columns: int, outputs: int, normalised: bool) -> None:
        super().__init__()
        layers = [nn.Conv1d(inputs, FILTERS, 3, padding=1) for inputs in (1, FILTERS, FILTERS)]
        self.convolutions = Stack(layers, normalised)
        self.dense = MLP([columns * FILTERS, WIDTH, outputs], normalised)

    def forward(self, rows: Tensor) -> Tensor:
        return self.dense(self.convolutions(rows[:, None]).mT.flatten(1))


class Decoder(nn.Module):
    def __init__(self, columns: int, classes: int) -> None:
        super().__init__()
        dense = [nn.Linear(CODE_SIZE + classes, WIDTH), nn.Linear(WIDTH, columns * FILTERS)]
        self.dense = Stack(dense, normalised=True)
        layers = [nn.ConvTranspose1d(FILTERS, FILTERS, 3, padding=1) for _ in range(2)]
        self.convolutions = Stack(layers, normalised=True)
        self.last = nn.ConvTranspose1d(FILTERS, 1, 3, padding=1)

    def forward(self, label: Tensor, code: Tensor) -> Tensor:
        maps = self.dense(torch.cat([code, label], 1)).unflatten(1, (-1, FILTERS)).mT
        return self.last(self.convolutions(maps)).squeeze(1)


class Twin(nn.Module):
    def __init__(self, examples: Examples) -> None:
        super().__init__()
        (columns,), classes = examples.shape, examples.classes
        self.encoder = Encoder(columns, CODE_SIZE, normalised=True)
        self.decoder = Decoder(columns, classes)
        self.latent = MLP([CODE_SIZE + classes, 64, 64, 64, 1])
        self.sample = Encoder(columns, 2 * classes, normalised=False)
        self.draw = partial(examples.draw, BATCH_SIZE, code=(CODE_SIZE,), jitter=(CODE_SIZE,))

    def schedules(self) -> Iterator[Schedule]:
        updates = [
            Update(self.latent_loss, adam(self.latent, 0.004, 0.5, 0.999)),
            Update(self.encoder_loss, adam(self.encoder, 0.002, 0.5, 0.999), repeats=2),
            Update(self.sample_loss, adam(self.sample, 0.004, 0.5, 0.999)),
            Update(self.decoder_loss, adam(self.decoder, 0.002, 0.5, 0.999), repeats=4),
        ]
        yield Schedule(updates, self.draw, averaged=self.decoder)

    def latent_loss(self, batch: Batch) -> Tensor:
        with torch.no_grad():
            codes = torch.cat([batch["code"], self.encode(batch)])
        prior, encoded = self.latent(torch.cat([codes, batch["label"].repeat(2, 1)], 1)).chunk(2)
        return as_real(prior) + as_fake(encoded)

    def encoder_loss(self, batch: Batch) -> Tensor:
        label, code = batch["label"], self.encode(batch)
        scores = self.latent(torch.cat([code, label], 1))
        return as_real(scores) + error(self.decoder(label, code), batch["x"])

    def sample_loss(self, batch: Batch) -> Tensor:
        label = batch["label"]
        with torch.no_grad():
            rows = torch.cat([batch["x"], self.decode(batch)])
        realism, logits = self.sample(rows).chunk(2, dim=1)
        real, fake = (realism.unflatten(0, (2, -1)) * label).sum(2)
        return as_real(real) + as_fake(fake) + F.cross_entropy(logits[:BATCH_SIZE], label)

    def decoder_loss(self, batch: Batch) -> Tensor:
        label, decoded = batch["label"], self.decode(batch)
        realism, logits = self.sample(decoded).chunk(2, dim=1)
        loss = error(decoded[FROM_PRIOR:], batch["x"][FROM_PRIOR:])
        loss = loss + as_real((realism * label).sum(1))
        return loss + CLASS_WEIGHT * F.cross_entropy(logits, label)

    def encode(self, batch: Batch) -> Tensor:
        return self.encoder(batch["x"]) + CODE_NOISE * batch["jitter"]

    def decode(self, batch: Batch) -> Tensor:
        with torch.no_grad():
            code = torch.cat([batch["code"][:FROM_PRIOR], self.encode(batch)[FROM_PRIOR:]])
        return self.decoder(batch["label"], code)


def error(decoded: Tensor, rows: Tensor) -> Tensor:
    return 0.8 * F.mse_loss(decoded, rows) + 0.2 * F.l1_loss(decoded, rows)
