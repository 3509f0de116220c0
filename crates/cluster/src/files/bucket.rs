//! Moves files to and from S3-compatible storage, a part at a time.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{Error, Result};
use futures::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use url::Url;

/// The key of the object that names the bucket's cluster. No user's name begins with a dot.
const HOLDER: &str = ".cluster";
/// Each part is one request, which has 30 seconds.
const PART_BYTES: usize = 16 << 20;
const PARTS_AT_ONCE: usize = 4;

#[derive(Clone)]
pub struct Bucket(Arc<dyn ObjectStore>);

impl Bucket {
    /// `url` is `s3://BUCKET/PREFIX`. The keys, the region and any other endpoint come from the `AWS_*` variables.
    pub async fn open(url: &Url) -> Result<Self> {
        let (Some(name), "s3", Ok(prefix)) = (url.host_str(), url.scheme(), Key::from_url_path(url.path())) else {
            return Err(Error::BadInput("give the bucket as s3://NAME or s3://NAME/PREFIX".to_owned()));
        };
        crate::choose_tls_provider();
        let open = |max_retries| {
            let retry = RetryConfig { max_retries, retry_timeout: Duration::from_secs(60), ..RetryConfig::default() };
            let store = AmazonS3Builder::from_env().with_bucket_name(name).with_retry(retry).build();
            store.map(|store| PrefixStore::new(store, prefix.clone())).map_err(failure)
        };
        // A wrong setting should be reported now, and at once.
        open(1)?.list_with_delimiter(Some(&Key::from("owner"))).await.map_err(failure)?;
        Ok(Self(Arc::new(open(10)?)))
    }

    /// The id of the cluster that uses it.
    pub(crate) async fn holder(&self) -> Result<Option<String>> {
        match self.0.get(&HOLDER.into()).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => Ok(Some(String::from_utf8_lossy(&found.map_err(failure)?.bytes().await.map_err(failure)?).into())),
        }
    }

    pub(crate) async fn set_holder(&self, id: String) -> Result<()> {
        self.0.put(&HOLDER.into(), id.into()).await.map(drop).map_err(failure)
    }

    pub(super) async fn put(&self, key: &Key, path: &Path) -> Result<()> {
        let mut file = File::open(path).await.map_err(Error::at(path))?;
        let mut object =
            BufWriter::with_capacity(self.0.clone(), key.clone(), PART_BYTES).with_max_concurrency(PARTS_AT_ONCE);
        let copied = async {
            loop {
                let mut part = Vec::new();
                if (&mut file).take(PART_BYTES as u64).read_to_end(&mut part).await.map_err(Error::at(path))? == 0 {
                    return Ok(());
                }
                object.put(part.into()).await.map_err(failure)?;
            }
        };
        match copied.await {
            Ok(()) => object.shutdown().await.map_err(failure),
            Err(error) => {
                let _ = object.abort().await;
                Err(error)
            }
        }
    }

    pub(super) async fn get(&self, key: &Key, size: u64, path: &Path) -> Result<()> {
        let mut file = File::create(path).await.map_err(Error::at(path))?;
        let part = |start: u64| self.0.get_range(key, start..size.min(start + PART_BYTES as u64));
        let mut parts = stream::iter((0..size).step_by(PART_BYTES)).map(part).buffered(PARTS_AT_ONCE);
        while let Some(bytes) = parts.try_next().await.map_err(failure)? {
            file.write_all(&bytes).await.map_err(Error::at(path))?;
        }
        file.flush().await.map_err(Error::at(path))
    }

    pub(super) async fn remove(&self, key: &Key) -> Result<()> {
        self.0.delete(key).await.map_err(failure)
    }

    pub(super) async fn remove_all(&self, prefix: &Key) -> Result<()> {
        let keys = self.0.list(Some(prefix)).map_ok(|object| object.location).boxed();
        self.0.delete_stream(keys).try_for_each(async |_| Ok(())).await.map_err(failure)
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    let line = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    Error::Unavailable(format!("cannot use the bucket; check it and the AWS_* variables: {line}"))
}
