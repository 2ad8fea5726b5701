FROM python:3.15-slim

# The usual build of torch brings CUDA. For a far smaller image, name the index of PyTorch's CPU builds here.
ARG TORCH_INDEX=
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
WORKDIR /source
COPY constraints.txt ./
RUN pip install ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} "$(grep '^torch==' constraints.txt)"

COPY pyproject.toml README.md LICENSE ./
COPY alignment_app alignment_app
COPY reasoning reasoning
COPY static static
COPY templates templates
RUN pip install --constraint constraints.txt .

RUN useradd --create-home --uid 1000 kgalign && install -d -o kgalign -m 700 /data /cache
USER kgalign
WORKDIR /home/kgalign
ENV KGALIGN_DATA=/data KGALIGN_CACHE=/cache/kgalign HF_HOME=/cache/huggingface
VOLUME ["/data", "/cache"]
EXPOSE 8000
ENTRYPOINT ["kgalign"]
CMD ["serve", "--host", "0.0.0.0"]
