# The grader, isolated, for a Mac, Windows, or a Linux without Landlock. See docs/isolation.md.
FROM python:3.15-slim
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN apt-get update && apt-get install -y --no-install-recommends libseccomp2
RUN python -m pip install --no-cache-dir --index-url "$TORCH_INDEX" torch torchvision

# Students' code runs as another user, and must not be able to read a solution or a submission.
COPY . /root/sources
RUN python -m pip install --no-cache-dir "/root/sources[grading]" \
    && chmod 700 /root /usr/local/share/convcourse
WORKDIR /root/work
ENTRYPOINT ["autograder"]
