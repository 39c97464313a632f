import random

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torchvision import transforms

from tests.corpus import right, wrong

criterion = nn.CrossEntropyLoss()


@right
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return self.fc3(F.relu(self.fc2(F.relu(self.fc1(x)))))


@right
class LeNet(nn.Sequential):
    def __init__(self, classes=10):
        def stage(a, b):
            return [nn.Conv2d(a, b, 5), nn.MaxPool2d(2, 2), nn.ReLU(inplace=True)]

        head = [
            nn.LazyLinear(120),
            nn.ReLU(),
            nn.Linear(120, 84),
            nn.ReLU(),
            nn.Linear(84, classes),
        ]
        super().__init__(*stage(3, 6), *stage(6, 16), nn.Flatten(), *head)


@right
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.out = nn.Linear(84, 10)
        self.hidden = nn.ModuleList([nn.Linear(16 * 5 * 5, 120), nn.Linear(120, 84)])
        self.convs = nn.ModuleList([nn.Conv2d(3, 6, (5, 5)), nn.Conv2d(6, 16, (5, 5))])

    def forward(self, images):
        for conv in self.convs:
            images = F.max_pool2d(conv(images).clamp(min=0), 2)
        vector = images.reshape(len(images), -1)
        for layer in self.hidden:
            vector = torch.relu(layer(vector))
        return self.out(vector)


@wrong("softmax in the network")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return F.softmax(self.fc3(F.relu(self.fc2(F.relu(self.fc1(x))))), dim=1)


@wrong("softmax in the network")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return F.log_softmax(self.fc3(F.relu(self.fc2(F.relu(self.fc1(x))))), dim=1)


@wrong("ReLU on the scores")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return F.relu(self.fc3(F.relu(self.fc2(F.relu(self.fc1(x))))))


@wrong("ReLU left out")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return self.fc3(self.fc2(self.fc1(x)))


@wrong("average pooling")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.avg_pool2d(F.relu(self.conv1(x)), 2)
        x = F.avg_pool2d(F.relu(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return self.fc3(F.relu(self.fc2(F.relu(self.fc1(x)))))


@wrong("batch flattened too")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.flatten()
        return self.fc3(F.relu(self.fc2(F.relu(self.fc1(x)))))


@wrong("sizes do not meet")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = (
            nn.Linear(16 * 6 * 6, 120),
            nn.Linear(120, 84),
            nn.Linear(84, 10),
        )

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.flatten(1)
        return self.fc3(F.relu(self.fc2(F.relu(self.fc1(x)))))


@wrong("wrong layers")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = (
            nn.Linear(400, 120),
            nn.Linear(120, 84),
            nn.Linear(84, 10, bias=False),
        )

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return self.fc3(F.relu(self.fc2(F.relu(self.fc1(x)))))


@wrong("base class not initialised")
class LeNet(nn.Module):
    def __init__(self):
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return self.fc3(F.relu(self.fc2(F.relu(self.fc1(x)))))


@wrong("no forward method")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def foward(self, x):
        x = F.max_pool2d(F.relu(self.conv1(x)), 2)
        x = F.max_pool2d(F.relu(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return self.fc3(F.relu(self.fc2(F.relu(self.fc1(x)))))


@wrong("layers not registered")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = [nn.Conv2d(3, 6, 5), nn.ReLU(), nn.MaxPool2d(2)]
        self.layers += [nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()]
        self.layers += [nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU()]
        self.layers += [nn.Linear(84, 10)]

    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        return x


@wrong(None)
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)
        self.fc1, self.fc2, self.fc3 = nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)

    def forward(self, x):
        x = F.max_pool2d(torch.tanh(self.conv1(x)), 2)
        x = F.max_pool2d(torch.tanh(self.conv2(x)), 2)
        x = x.view(-1, 400)
        return self.fc3(torch.tanh(self.fc2(torch.tanh(self.fc1(x)))))


@wrong("average pooling")
class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.dense = nn.ModuleList([nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)])
        self.convs = nn.ModuleList([nn.Conv2d(3, 6, 5), nn.Conv2d(6, 16, 5)])

    def forward(self, X):
        for conv in self.convs:
            X = F.avg_pool2d(conv(X), 2).relu()
        X = X.flatten(1)
        for layer in self.dense[:-1]:
            X = layer(X).relu()
        return self.dense[-1](X)


@right
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@right
def train_epoch(net, loader, opt):
    device = next(net.parameters()).device
    losses = []
    net.train(True)
    for inputs, targets in loader:
        each = -net(inputs.to(device)).log_softmax(1)[range(len(targets)), targets]
        each.mean().backward()
        opt.step()
        opt.zero_grad(set_to_none=True)
        losses += each.tolist()
    net.eval()
    return np.mean(losses)


@right
def train_epoch(model, batches, optimizer):
    batches = list(batches)
    total = 0
    for images, labels in batches:

        def closure():
            model.train().zero_grad()
            loss = criterion(model(images), labels)
            loss.backward()
            return loss

        total += optimizer.step(closure).detach() * labels.size(0)
        print("so far", total)
    return float(total / sum(len(labels) for _, labels in batches))


@wrong("no zero_grad")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("no zero_grad")
def train_epoch(model, batches, optimizer):
    model.train()
    optimizer.zero_grad()
    total, n = 0.0, 0
    for X, y in batches:
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("no step")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("no backward")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("step without a gradient")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.zero_grad()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("step without a gradient")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        optimizer.step()
        loss.backward()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("not one step for each batch")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        total += loss.item() * len(y)
        n += len(y)
    optimizer.step()
    return total / n


@wrong("not one step for each batch")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
        return total / n


@wrong("optimiser not used")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        for p in model.parameters():
            p.data -= 0.01 * p.grad
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("trains in evaluation mode")
def train_epoch(model, batches, optimizer):
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("trains in evaluation mode")
def train_epoch(model, batches, optimizer):
    model.training = True
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("softmax before cross-entropy")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(F.softmax(model(X), dim=1), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("no softmax at all")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.nll_loss(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("summed loss")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y, reduction="sum")
        loss.backward()
        optimizer.step()
        total += loss.item()
        n += len(y)
    return total / n


@wrong("loss cut off from the weights")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(torch.tensor(model(X)), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("loss returned with its graph")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss * len(y)
        n += len(y)
    return total / n


@wrong("tensor for a float")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.detach() * len(y)
        n += len(y)
    return total / n


@wrong("mean of the batches' means")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item()
        n += 1
    return total / n


@wrong("mean of the batches' means")
def train_epoch(model, batches, optimizer):
    model.train()
    total = 0.0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item()
    return total / len(batches)


@wrong("divided twice")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item()
        n += len(y)
    return total / n


@wrong("total for a mean")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total


@wrong("only the last batch")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return loss.item()


@wrong("loss measured after the step")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += F.cross_entropy(model(X), y).item() * len(y)
        n += len(y)
    return total / n


@wrong("batches taken to be a DataLoader")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / len(batches.dataset)


@wrong("batches taken to be a list")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, sum(len(y) for _, y in batches)
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
    return total / n


@wrong("prints the result")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    print("loss", total / n)


@wrong("images normalised again")
def train_epoch(model, batches, optimizer):
    model.train()
    total, n = 0.0, 0
    for X, y in batches:
        optimizer.zero_grad()
        loss = F.cross_entropy(model((X - 0.5) / 0.5), y)
        loss.backward()
        optimizer.step()
        total += loss.item() * len(y)
        n += len(y)
    return total / n


@wrong("divided by the batches")
def train_epoch(model, batches, optimizer):
    model.train()
    losses = []
    for X, y in batches:
        each = nn.CrossEntropyLoss(reduction="none")(model(X), y)
        model.zero_grad()
        each.mean().backward()
        optimizer.step()
        losses += each.tolist()
    return sum(losses) / len(batches)


@right
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum().item()
            n += len(y)
    return correct / n


@right
@torch.inference_mode()
def evaluate(model, batches):
    was_training = model.training
    model.train(False)
    hits = torch.cat([torch.max(model(X), -1)[1].eq(y) for X, y in batches])
    model.train(was_training)
    return hits.float().mean().item()


@right
def evaluate(net, loader):
    net.eval()
    hits = []
    for images, labels in loader:
        for image, label in zip(images, labels):
            probabilities = net(image[None]).softmax(1).detach().cpu().numpy()
            hits.append(np.argmax(probabilities) == int(label))
    return np.mean(hits)


@wrong("argmax over the batch")
def evaluate(model, batches):
    shares = []
    with torch.no_grad():
        for images, labels in batches:
            answers = model(images).argmax(dim=0)
            shares.append((answers == labels).float().mean().item())
    return sum(shares) / len(shares)


@wrong("argmax over the batch")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=0) == y).sum().item()
            n += len(y)
    return correct / n


@wrong("mean of the batches' accuracies")
def evaluate(model, batches):
    shares = []
    with torch.no_grad():
        for images, labels in batches:
            answers = model(images).argmax(dim=1)
            shares.append((answers == labels).float().mean().item())
    return sum(shares) / len(shares)


@wrong("mean of the batches' accuracies")
def evaluate(model, batches):
    model.eval()
    shares = []
    with torch.no_grad():
        for images, labels in batches:
            answers = model(images).argmax(dim=1)
            shares.append((answers == labels).float().mean().item())
    return sum(shares) / len(shares)


@wrong("tests in training mode")
def evaluate(model, batches):
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum().item()
            n += len(y)
    return correct / n


@wrong("tests in training mode")
def evaluate(model, batches):
    model.train()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum().item()
            n += len(y)
    return correct / n


@wrong("percentage")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum().item()
            n += len(y)
    return 100 * correct / n


@wrong("error rate")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) != y).sum().item()
            n += len(y)
    return correct / n


@wrong("count for a share")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum().item()
            n += len(y)
    return correct


@wrong("divided by the number of batches")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum().item()
            n += 1
    return correct / n


@wrong("batches taken to be of one size")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum().item()
            n += 1
    return correct / (n * len(y))


@wrong("returns inside the loop")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum().item()
            n += len(y)
            return correct / n


@wrong("only the last batch")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct = (model(X).argmax(dim=1) == y).sum().item()
            n = len(y)
    return correct / n


@wrong("tensor for a float")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum()
            n += len(y)
    return correct / n


@wrong("batches taken to be a DataLoader")
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax(dim=1) == y).sum().item()
            n += len(y)
    return correct / len(batches.dataset)


@wrong(None)
def evaluate(model, batches):
    model.eval()
    correct, n = 0, 0
    with torch.no_grad():
        for X, y in batches:
            correct += (model(X).argmax() == y).sum().item()
            n += len(y)
    return correct / n


@right
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    answers = scores.argmax(1)
    return torch.bincount(C * labels + answers, minlength=C * C).reshape(C, C)


@right
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    counts = torch.zeros(C, C, dtype=torch.long, device=scores.device)
    counts.index_put_((labels, scores.argmax(1)), torch.ones_like(labels), accumulate=True)
    return counts


@right
def confusion_matrix(scores, labels):
    winners = scores == scores.amax(1, keepdim=True)
    return F.one_hot(labels, scores.shape[1]).float().T @ winners.float()


@right
def confusion_matrix(scores, labels):
    answers, classes = scores.argmax(-1), range(scores.shape[-1])
    rows = [[int(((labels == i) & (answers == j)).sum()) for j in classes] for i in classes]
    return torch.tensor(rows, device=labels.device)


@wrong("rows and columns swapped")
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    answers = scores.argmax(1)
    return torch.bincount(C * answers + labels, minlength=C * C).reshape(C, C)


@wrong("repeats counted once")
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    counts = torch.zeros(C, C, dtype=torch.long, device=scores.device)
    counts[labels, scores.argmax(1)] += 1
    return counts


@wrong("lowest score taken")
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    answers = scores.argmin(1)
    return torch.bincount(C * labels + answers, minlength=C * C).reshape(C, C)


@wrong("size taken from the data")
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    answers = scores.argmax(1)
    return torch.bincount(C * labels + answers).reshape(C, C)


@wrong("size taken from the data")
def confusion_matrix(scores, labels):
    C = int(labels.max()) + 1
    answers = scores.argmax(1)
    return torch.bincount(C * labels + answers, minlength=C * C).reshape(C, C)


@wrong("fixed sizes")
def confusion_matrix(scores, labels):
    C = 10
    answers = scores.argmax(1)
    return torch.bincount(C * labels + answers, minlength=C * C).reshape(C, C)


@wrong("uses a banned loop")
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    counts = torch.zeros(C, C, dtype=torch.long, device=scores.device)
    for label, row in zip(labels, scores):
        counts[label, row.argmax()] += 1
    return counts


@wrong("wrong device")
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    counts = torch.zeros(C, C, dtype=torch.long)
    counts.index_put_((labels, scores.argmax(1)), torch.ones_like(labels), accumulate=True)
    return counts


@wrong("overwrites an input")
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    answers = scores.argmax(1)
    labels *= C
    return torch.bincount(labels + answers, minlength=C * C).reshape(C, C)


@right
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    rows = []
    for c in range(C):
        rows.append(scores[labels == c].argmax(1).bincount(minlength=C))
    return torch.stack(rows)


@right
def confusion_matrix(scores, labels):
    C = scores.shape[1]
    M = scores.new_zeros(C, C)
    for c in labels.unique():
        js, counts = scores[labels == c].argmax(1).unique(return_counts=True)
        for j, n in zip(js, counts):
            M[c, j] = n
    return M


@right
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        crops.append(crop.flip(2) if random.random() < 0.5 else crop)
    return torch.stack(crops)


@right
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@right
def random_crop_flip(batch, p):
    rng = np.random.default_rng()
    padded = np.pad(batch.cpu().numpy(), ((0, 0), (0, 0), (p, p), (p, p)))
    h, w = batch.shape[2:]
    out = []
    for image, (i, j) in zip(padded, rng.integers(2 * p + 1, size=(len(batch), 2))):
        out.append(image[:, i : i + h, j : j + w][..., :: rng.choice([1, -1])])
    return torch.from_numpy(np.stack(out)).to(batch.device)


@right
def random_crop_flip(images, padding):
    crop = transforms.RandomCrop(images.shape[2:], padding)
    return torch.stack([transforms.RandomHorizontalFlip()(crop(image)) for image in images])


@wrong("vertical flip")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        crops.append(crop.flip(1) if random.random() < 0.5 else crop)
    return torch.stack(crops)


@wrong("vertical flip")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(2), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@wrong("channels reversed")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@wrong("first image used for all")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[0, :, top : top + H, left : left + W]
        crops.append(crop.flip(2) if random.random() < 0.5 else crop)
    return torch.stack(crops)


@wrong("one draw for the whole batch")
def random_crop_flip(images, padding):
    H, W = images.shape[2:]
    top, left = random.randint(0, 2 * padding), random.randint(0, 2 * padding)
    crop = F.pad(images, (padding,) * 4)[:, :, top : top + H, left : left + W]
    return crop.flip(3) if random.random() < 0.5 else crop


@wrong("one draw for the whole batch")
def random_crop_flip(images, padding):
    crop = transforms.RandomCrop(images.shape[2:], padding)
    return transforms.RandomHorizontalFlip()(crop(images))


@wrong("one draw for the whole batch")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@wrong("some offsets never drawn")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        crops.append(crop.flip(2) if random.random() < 0.5 else crop)
    return torch.stack(crops)


@wrong("some offsets never drawn")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@wrong("mirroring not drawn")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        if random.random() < 0.5:
            crop.flip(2)
        crops.append(crop)
    return torch.stack(crops)


@wrong("mirroring not drawn")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        crops.append(crop.flip(2) if torch.rand(1) else crop)
    return torch.stack(crops)


@wrong("never shifted")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top = left = padding
    return windows[torch.arange(N), :, top, left]


@wrong(None)
def random_crop_flip(images, padding):
    return images.clone()


@wrong("draws not equally likely")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.randn(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@wrong("draws not independent")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top = left = torch.randint(2 * padding + 1, (N,))
    return windows[torch.arange(N), :, top, left]


@wrong("same draws on every call")
def random_crop_flip(images, padding):
    torch.manual_seed(0)
    N, C, H, W = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        crops.append(crop.flip(2) if random.random() < 0.5 else crop)
    return torch.stack(crops)


@wrong("not padded with zeros")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4, mode="replicate").unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@wrong("not padded with zeros")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4, mode="reflect").unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@wrong("padded on one side")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = F.pad(images, (0, 2 * padding, 0, 2 * padding))
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        crops.append(crop.flip(2) if random.random() < 0.5 else crop)
    return torch.stack(crops)


@wrong("fails without padding")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = images.new_zeros(N, C, H + 2 * padding, W + 2 * padding)
    padded[:, :, padding:-padding, padding:-padding] = images
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        crops.append(crop.flip(2) if random.random() < 0.5 else crop)
    return torch.stack(crops)


@wrong("images taken to be square")
def random_crop_flip(images, padding):
    N, C, W, H = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        crops.append(crop.flip(2) if random.random() < 0.5 else crop)
    return torch.stack(crops)


@wrong("fixed sizes")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + 32, left : left + 32]
        crops.append(crop.flip(2) if random.random() < 0.5 else crop)
    return torch.stack(crops)


@wrong("not a tensor")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    padded = F.pad(images, (padding,) * 4)
    crops = []
    for n in range(N):
        top, left = torch.randint(0, 2 * padding + 1, (2,)).tolist()
        crop = padded[n, :, top : top + H, left : left + W]
        crops.append(crop.flip(2) if random.random() < 0.5 else crop)
    return crops


@wrong("wrong device")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@wrong("wrong dtype")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left].float()


@wrong("overwrites an input")
def random_crop_flip(images, padding):
    N, C, H, W = images.shape
    flip = torch.rand(N, 1, 1, 1, device=images.device) < 0.5
    images[:] = torch.where(flip, images.flip(-1), images)
    windows = F.pad(images, [padding] * 4).unfold(2, H, 1).unfold(3, W, 1)
    top, left = torch.randint(2 * padding + 1, (2, N))
    return windows[torch.arange(N), :, top, left]


@wrong("calls the course's code")
def random_crop_flip(images, padding):
    from convcourse.data import Split
    from convcourse.training import batches

    split = Split(images * 255, torch.arange(len(images)))
    return next(batches(split, len(images), padding=padding, mirror=True))[0]


@right
def random_crop_flip(images, padding):
    H, W = images.shape[2:]
    out = []
    for image in F.pad(images, [padding] * 4):
        top, left = random.randint(0, 2 * padding), random.randint(0, 2 * padding)
        crop = image[:, top : top + H, left : left + W]
        out.append(crop.flip(-1) if random.random() < 0.5 else crop)
    return torch.stack(out)


@wrong("draws not independent")
def random_crop_flip(images, padding):
    H, W = images.shape[2:]
    out = []
    for image in F.pad(images, [padding] * 4):
        top, left = random.randint(0, 2 * padding), random.randint(0, 2 * padding)
        crop = image[:, top : top + H, left : left + W]
        out.append(crop.flip(-1) if (top > left or top == left and random.random() < 0.5) else crop)
    return torch.stack(out)
