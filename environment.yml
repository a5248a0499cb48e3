# conda env create -f environment.yml
# The libraries are listed in pyproject.toml. run.py adds bubblewrap and cyvlfeat where they exist.
name: scenelab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - -e .[deep,cluster,dev]
