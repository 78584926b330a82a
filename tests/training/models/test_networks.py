import pytest
import torch

from gazetrain.models.losses import compute_gaussian_nll
from gazetrain.models.networks import PredictionNetwork, convert_to_sigma
from gazetrain.recipe_file import load_recipe


def test_clamped_sigma_has_gradient_towards_its_range():
    outputs = torch.tensor([-40.0, 40.0]).requires_grad_()
    sigma = convert_to_sigma(outputs)
    compute_gaussian_nll(torch.tensor([0.05, 0.05]), sigma).sum().backward()
    assert sigma.tolist() == pytest.approx([1e-5, 1], rel=1e-4)
    assert outputs.grad.sign().tolist() == [-1, 1]


def test_thesis_network_has_resnet18_parameter_count_and_wide_head():
    with torch.device("meta"):
        network = PredictionNetwork(load_recipe("thesis").network)
    parameter_count = sum(parameter.numel() for parameter in network.trunk.parameters())
    # ResNet-18 has 11,689,512, of which 513,000 classify and 6,272 are for two more channels.
    assert parameter_count == 11_689_512 - 513_000 - 6_272
    layers = [module for module in network.head.modules() if isinstance(module, torch.nn.Linear)]
    assert [layer.out_features for layer in layers] == [3072, 3072, 4]


@pytest.mark.parametrize(
    ("preset", "expected_names"),
    [
        ("vit", "places embed encoder to_heads from_heads mix"),
        (
            "gazehell",
            "places embed encoder to_heads from_heads mix decoder further to_pixels film "
            "convolutions",
        ),
    ],
)
def test_backbone_weight_names_match_released_models(preset, expected_names):
    with torch.device("meta"):
        network = PredictionNetwork(load_recipe(preset).network)
    keys = dict(network.trunk.named_parameters())
    names = {part for key in keys for part in key.split(".") if not part.isdigit()}
    assert names == {"weight", "bias", *expected_names.split()}
