"""Learns a linear map under which two point sets match, through soft_assign. Needs PyTorch."""

from typing import Any

import torch

import bijex

SMOOTHING = 1.0


class SoftAssign(torch.autograd.Function):  # type: ignore[misc,unused-ignore]
    @staticmethod
    def forward(context: Any, cost: torch.Tensor) -> torch.Tensor:
        context.weights = bijex.soft_assign(cost, smoothing=SMOOTHING)
        return torch.tensor(context.weights, dtype=cost.dtype)

    @staticmethod
    def backward(context: Any, upstream: torch.Tensor) -> torch.Tensor:
        gradient = bijex.soft_assign_vjp(context.weights, upstream, smoothing=SMOOTHING)
        return torch.tensor(gradient, dtype=upstream.dtype)


def main() -> None:
    torch.manual_seed(0)
    hidden_map = torch.linalg.qr(torch.randn(4, 4)).Q
    learned_map = torch.zeros(4, 4, requires_grad=True)
    optimizer = torch.optim.Adam([learned_map], lr=0.02)
    for step in range(201):
        x = torch.randn(10, 4)
        cost = torch.cdist(x @ learned_map, x @ hidden_map) ** 2
        loss = (SoftAssign.apply(cost) - torch.eye(10)).square().sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 50 == 0:
            right = sum(row == col for row, col in bijex.assign(cost).pairs)
            print(f"step {step}: loss {loss.item():.2f}, {right} of 10 pairs right")


if __name__ == "__main__":
    main()
