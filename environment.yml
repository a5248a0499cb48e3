# conda env create -f environment.yml
# Only what every platform has is listed. run.py adds bubblewrap and cyvlfeat where they exist.
name: scenelab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - beautifulsoup4>=4.12
  - cachetools>=5
  - click>=8.2
  - filelock>=3.12
  - jinja2>=3.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - mahotas>=1.4.18
  - matplotlib-base>=3.8
  - nbgrader>=0.9.5,<0.10
  - nh3>=0.2.18
  - numba>=0.61
  - numpy>=2
  - opencv=*=headless*
  - pillow>=10.3
  - platformdirs>=4
  - pooch>=1.8
  - psutil>=6
  - pydantic>=2.7
  - pytest>=8.4
  - python-dateutil>=2.8
  - scikit-image>=0.24
  - scikit-learn>=1.6,<1.10
  - scipy>=1.13
  - threadpoolctl>=3.5
  - tomlkit>=0.13
  - tqdm>=4.66
  - trimesh>=4.4
  # cluster
  - distributed>=2024.8
  # deep
  - pytorch=*=cpu*
  - timm>=1.0
  - torchvision=*=cpu*
  # dev
  - hypothesis>=6.100
  - mypy>=1.13
  - pytest-xdist>=3.6
  - ruff>=0.9
  - pip
  - pip:
      - -e .[dev]
