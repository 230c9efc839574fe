//! The classes of `kemkit.hpke`.

use kemkit::hpke::{self, Psk};
use kemkit_handles::hpke::{Context, MAX_EXPORT_LEN, TAG_LEN, receiving_key};
use kemkit_handles::protect;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt};
use zeroize::Zeroizing;

use super::{or_empty, parse_suite};
use crate::arguments::{Bytes, parse_size};
use crate::error::{InputError, OrRaise};
use crate::gil;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;

/// Seals a sequence of messages to one key, and exports secrets.
///
/// The Receiver needs .enc, and the same info, suite, psk and psk_id. suite is as in
/// kemkit.seal(), and its AEAD may also be exportonly. A psk of 32 random bytes or more,
/// with its psk_id, chooses PSK mode.
///
/// It cannot be copied or pickled, works only in the process that made it, and is wiped
/// when it is freed.
#[pyclass(frozen, module = "kemkit.hpke")]
pub struct Sender {
    context: Context<hpke::Sender>,
    /// The encapsulated key, to send to the receiver once.
    #[pyo3(get)]
    enc: Py<PyBytes>,
}

#[pymethods]
impl Sender {
    #[new]
    #[pyo3(signature = (
        public_key, *, info = None, suite = "sha256-aes256gcm", psk = None, psk_id = None
    ))]
    fn new(
        py: Python<'_>,
        public_key: &PublicKey,
        info: Option<Bytes>,
        suite: &str,
        psk: Option<Bytes>,
        psk_id: Option<Bytes>,
    ) -> PyResult<Self> {
        let (suite, info, psk) = (parse_suite(suite)?, or_empty(&info), parse_psk(&psk, &psk_id)?);
        let created = gil::release_if(py, gil::is_large(info.len()), || {
            hpke::Sender::new(public_key.for_encapsulation(), suite, info, psk)
        });
        let (enc, sender) = created.or_raise()?;
        Ok(Self { context: sender.into(), enc: PyBytes::new(py, &enc).unbind() })
    }

    /// Encrypt the next message. The result is 16 bytes longer, and does not include aad.
    ///
    /// Messages open only in the order in which they were sealed.
    #[pyo3(signature = (plaintext, *, aad = None))]
    fn seal<'py>(
        &self,
        py: Python<'py>,
        plaintext: Bytes,
        aad: Option<Bytes>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let aad = or_empty(&aad);
        next_message(py, plaintext.len() + TAG_LEN, aad, |out| {
            out.copy_from_slice(&self.context.lock().or_raise()?.seal(aad, &plaintext).or_raise()?);
            Ok(())
        })
    }

    /// Return a secret of length bytes, which the receiver gets for the same context and length.
    fn export<'py>(
        &self,
        context: Bytes,
        length: &Bound<'py, PyInt>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        export(length, |out| self.context.lock().or_raise()?.export(&context, out).or_raise())
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(PyTypeError::new_err(
            "a Sender cannot be pickled or copied: copies would repeat nonces",
        ))
    }
}

/// Opens the messages of one Sender in their order, and exports secrets.
///
/// enc is the sender's, and info, suite, psk and psk_id must be too. A mismatch usually
/// shows only when a message fails to open.
///
/// It cannot be copied or pickled, works only in the process that made it, and is wiped
/// when it is freed.
#[pyclass(frozen, module = "kemkit.hpke")]
pub struct Receiver(Context<hpke::Receiver>);

#[pymethods]
impl Receiver {
    #[new]
    #[pyo3(signature = (
        private_key, enc, *, info = None, suite = "sha256-aes256gcm", psk = None, psk_id = None
    ))]
    fn new(
        py: Python<'_>,
        private_key: &PrivateKey,
        enc: Bytes,
        info: Option<Bytes>,
        suite: &str,
        psk: Option<Bytes>,
        psk_id: Option<Bytes>,
    ) -> PyResult<Self> {
        let (suite, info, psk) = (parse_suite(suite)?, or_empty(&info), parse_psk(&psk, &psk_id)?);
        let key = receiving_key(private_key.handle()).or_raise()?;
        let receiver = gil::release_if(py, gil::is_large(info.len()), || {
            hpke::Receiver::new(key, suite, info, psk, &enc)
        });
        Ok(Self(receiver.or_raise()?.into()))
    }

    /// Decrypt the next message, given the aad that it was sealed with.
    ///
    /// One that was altered, repeated or out of order raises RejectedError. After any
    /// error, the same message is still the next one.
    #[pyo3(signature = (ciphertext, *, aad = None))]
    fn open<'py>(
        &self,
        py: Python<'py>,
        ciphertext: Bytes,
        aad: Option<Bytes>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let aad = or_empty(&aad);
        next_message(py, ciphertext.len().saturating_sub(TAG_LEN), aad, |out| {
            let plaintext = self.0.lock().or_raise()?.open(aad, &ciphertext).or_raise()?;
            out.copy_from_slice(&Zeroizing::new(plaintext));
            Ok(())
        })
    }

    /// Return the secret that the sender gets for this context and length.
    ///
    /// A replayed enc gives the same secrets again. So before you encrypt with one, put a
    /// fresh random value of the receiver's in context.
    fn export<'py>(
        &self,
        context: Bytes,
        length: &Bound<'py, PyInt>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        export(length, |out| self.0.lock().or_raise()?.export(&context, out).or_raise())
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(PyTypeError::new_err(
            "a Receiver cannot be pickled or copied: copies would each accept the same message",
        ))
    }
}

fn parse_psk<'a>(key: &'a Option<Bytes>, id: &'a Option<Bytes>) -> PyResult<Option<Psk<'a>>> {
    match (key, id) {
        (None, None) => Ok(None),
        (Some(key), Some(id)) => Psk::new(key, id).map(Some).or_raise(),
        _ => Err(InputError::new_err("give both psk and psk_id, or neither")),
    }
}

/// Has `step` fill in a result of `len` bytes. The result is allocated first, so that a lack of memory
/// cannot lose a message that the context has already counted.
///
/// `step` unlocks its context before the GIL is taken back, so a thread may wait for the lock with the GIL.
fn next_message<'py>(
    py: Python<'py>,
    len: usize,
    aad: &[u8],
    step: impl Send + FnOnce(&mut [u8]) -> PyResult<()>,
) -> PyResult<Bound<'py, PyBytes>> {
    let is_long = gil::is_large(len + aad.len());
    PyBytes::new_with(py, len, |out| gil::release_if(py, is_long, || step(out)))
}

fn export<'py>(
    length: &Bound<'py, PyInt>,
    fill: impl FnOnce(&mut [u8]) -> PyResult<()>,
) -> PyResult<Bound<'py, PyBytes>> {
    let len = parse_size("length", length, MAX_EXPORT_LEN)?;
    protect(|| PyBytes::new_with(length.py(), len, fill))
}
