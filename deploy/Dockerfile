# An image that serves the English model. In a clone: docker build --file deploy/Dockerfile --tag tawny .
# docs/deployment.md explains it.
FROM python:3.11-slim

# The kernels are compiled for any x86-64 processor with AVX2, and not for the builder's own.
ENV PATH=/opt/tawny/bin:$PATH \
    NUMBA_CACHE_DIR=/opt/tawny/kernels \
    NUMBA_CPU_NAME=x86-64-v3 \
    NUMBA_CPU_FEATURES=""

WORKDIR /opt/tawny
RUN --mount=type=bind,target=/clone \
    python -m venv --without-pip . \
    && pip --python bin/python install --no-cache-dir --no-compile \
        --constraint /clone/constraints.txt --requirement /clone/deploy/requirements.txt \
    && pip --python bin/python install --no-cache-dir --no-compile --no-deps /clone

# This also writes the bytecode of the modules that tagging imports, which pip was told to skip.
RUN tawny compile english

USER 65532
EXPOSE 8000
CMD ["tawny", "serve", "english", "--host", "0.0.0.0", "--port", "8000"]
