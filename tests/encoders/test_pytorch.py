import numpy as np
import pytest
import timm
import torch
import torchvision
import transformers
from PIL import Image
from references import cosines

import vicinal
from vicinal import VicinalError
from vicinal.encoders.opening import open_encoder

RESNET = "timm/resnet18.a1_in1k"


@pytest.fixture(scope="module")
def images(tiles):
    return [Image.open(tiles / name) for name in ("chelsea/00.jpg", "rocket/01.jpg")]


def close(ours, theirs):
    return cosines(ours, theirs.detach().numpy()).min() > 0.999


def test_a_timm_model_its_layers_and_poolings(images):
    model = timm.create_model(f"hf-hub:{RESNET}", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    batch = torch.stack([transform(image) for image in images])
    *_, third, last = model.forward_intermediates(batch, intermediates_only=True)
    for options, wanted in [
        ({}, model(batch)),
        ({"pooling": "max"}, last.amax(dim=(2, 3))),
        ({"layer": "layer3"}, third.mean(dim=(2, 3))),
        ({"layer": "layer3", "pooling": "gem"}, (third**3).mean(dim=(2, 3)) ** (1 / 3)),
    ]:
        assert close(open_encoder(RESNET, **options).encode_images(images), wanted), options
    with pytest.raises(VicinalError, match=r"no layer 'layer9'.*layer4"):
        open_encoder(RESNET, layer="layer9").encode_images(images)
    with pytest.raises(VicinalError, match="no class token"):
        open_encoder(RESNET, pooling="cls").encode_images(images)


def test_a_built_in_model_with_another_layer_or_pooling(images):
    name = open_encoder("dinov2-small").name
    inputs = transformers.AutoImageProcessor.from_pretrained(name)(
        images=images, return_tensors="pt"
    )
    output = transformers.AutoModel.from_pretrained(name)(**inputs, output_hidden_states=True)
    assert close(
        open_encoder(name, pooling="avg").encode_images(images),
        output.last_hidden_state[:, 1:].mean(dim=1),
    )
    assert close(
        open_encoder(name, layer="encoder.layer.8").encode_images(images),
        output.hidden_states[9][:, 0],
    )


def test_a_classifier_gives_what_its_head_reads_and_not_an_untrained_pooler(images, tmp_path):
    config = transformers.ViTConfig(
        hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4
    )
    model, processor = (
        transformers.ViTForImageClassification(config).eval(),
        transformers.ViTImageProcessor(),
    )
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    model.classifier = torch.nn.Identity()
    wanted = model(**processor(images=images, return_tensors="pt")).logits
    assert close(open_encoder(str(tmp_path)).encode_images(images), wanted)


def test_the_users_module_is_cut_before_its_classifier_and_left_as_it_was(images):
    module = torchvision.models.resnet18(num_classes=7)
    penultimate = vicinal.embed(images, model=module)
    assert module.training
    assert vicinal.embed(images, model=module, layer="output").vectors.shape == (2, 7)
    assert vicinal.embed(images, model=module, pooling="gem").vectors.shape == (2, 512)
    module.fc = torch.nn.Identity()
    usual = torchvision.models.ResNet18_Weights.DEFAULT.transforms()
    assert close(
        penultimate.vectors, module.eval()(torch.stack([usual(image) for image in images]))
    )


def test_further_training_makes_another_space(photos):
    module = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3))
    first = vicinal.embed(photos, model=vicinal.TorchEncoder(module))
    assert vicinal.embed(photos, model=module).report.encoded == 0
    module[0].bias.data += 1
    np.testing.assert_allclose(
        vicinal.embed(photos, model=module).vectors, first.vectors + 1, atol=1e-4
    )
