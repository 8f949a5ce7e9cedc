# docker compose -f compose.yaml -f compose.gpu.yaml up --build
# It needs an NVIDIA driver and the NVIDIA Container Toolkit. The API keeps the small CPU image.
x-gpu: &gpu
  build:
    args: { TORCH: cuda }
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

services:
  trainer: *gpu
  worker:
    <<: *gpu
    environment:
      EUPAS_DEVICE: cuda
