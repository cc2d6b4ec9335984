"""Neural models: what metrics ask of them, and the runners that answer. Only runners import torch."""
