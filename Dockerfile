FROM python:3.12-slim

RUN useradd --create-home daybook && install -d -o daybook /data /cache
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source && rm -r /source

USER daybook
ENV DAYBOOK_HOME=/data DAYBOOK_CACHE_DIR=/cache HF_HOME=/cache/huggingface
VOLUME ["/data", "/cache"]
EXPOSE 8000
ENTRYPOINT ["daybook"]
CMD ["serve", "--host", "0.0.0.0"]
