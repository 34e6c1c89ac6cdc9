"""The sections of `experiments.reproduce`. Each returns plain figures, which `page` stores and sets out."""
