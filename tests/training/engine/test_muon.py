import pytest
import torch

from gazetrain.engine.muon import Muon


@pytest.mark.parametrize("shape", [(40, 64), (64, 40)])
def test_muon_matches_torch_implementation(shape):
    parameter = torch.zeros(shape)
    expected = torch.zeros(shape)
    optimiser = Muon([parameter], 0.1, 0.5)
    reference = torch.optim.Muon([expected], 0.1, 0.5, adjust_lr_fn="match_rms_adamw")
    for gradient in torch.randn(3, *shape, generator=torch.Generator().manual_seed(0)):
        parameter.grad = gradient.clone()
        expected.grad = gradient.clone()
        optimiser.step()
        reference.step()
    assert (parameter - expected).norm() < 0.03 * expected.norm()
