//! Keyword arguments as settings.

use std::path::{Path, PathBuf};

use niwaki_lab::Layers;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyRange, PyRangeMethods, PyTuple};
use toml::{Table, Value};

use crate::error::raise;
use crate::tree::Tree;

/// The keywords, over the file that the one named `settings` gives.
pub fn layers(given: &Bound<'_, PyDict>) -> PyResult<Layers> {
    let mut keys = table(given)?;
    let file = match keys.remove("settings") {
        Some(Value::String(file)) => Layers::read(file.as_ref()).map_err(raise)?,
        Some(other) => {
            return Err(raise(format!(
                "`settings` names a file, and cannot be {other}"
            )));
        }
        None => Layers::default(),
    };
    Ok(Layers::of(keys).over(file))
}

/// The keywords that are not `None`.
pub fn table(given: &Bound<'_, PyDict>) -> PyResult<Table> {
    let mut table = Table::new();
    for (key, value) in given.iter().filter(|(_, value)| !value.is_none()) {
        let key: String = key.extract()?;
        let items = value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>();
        let converted = if items {
            let items = value.try_iter()?.map(|item| scalar(&key, &item?));
            Value::Array(items.collect::<PyResult<_>>()?)
        } else {
            scalar(&key, &value)?
        };
        table.insert(key, converted);
    }
    Ok(table)
}

/// The number in an array of one element. Anything else stays as it is.
pub fn plain(value: Bound<'_, PyAny>) -> PyResult<Bound<'_, PyAny>> {
    if value.is_instance_of::<PyFloat>()
        || value.is_instance_of::<PyInt>()
        || value.is_instance_of::<Tree>()
    {
        return Ok(value);
    }
    match value
        .getattr_opt("size")?
        .map(|size| size.extract::<usize>())
    {
        Some(Ok(1)) => value.call_method0("item"),
        _ => Ok(value),
    }
}

fn scalar(key: &str, value: &Bound<'_, PyAny>) -> PyResult<Value> {
    let value = &plain(value.clone())?;
    if let Ok(flag) = value.extract() {
        return Ok(Value::Boolean(flag));
    }
    if let Ok(whole) = value.extract() {
        return Ok(Value::Integer(whole));
    }
    if let Ok(number) = value.extract() {
        return Ok(Value::Float(number));
    }
    if let Ok(tree) = value.cast::<Tree>() {
        return Ok(format!("{}\n", tree.get().tree.to_string().trim_end()).into());
    }
    if let Ok(range) = value.cast::<PyRange>()
        && range.step()? == 1
        && !range.is_empty()?
    {
        return Ok(format!("{}-{}", range.start()?, range.stop()? - 1).into());
    }
    let path = value.extract::<PathBuf>().ok();
    match path.as_deref().and_then(Path::to_str) {
        Some(text) => Ok(text.into()),
        None => Err(raise(format!("`{key}` cannot be {}", value.repr()?))),
    }
}

/// A table of settings as a dict.
pub fn dict<'py>(py: Python<'py>, table: &Table) -> PyResult<Bound<'py, PyDict>> {
    Ok(from_json(py, table)?.cast_into()?)
}

/// Any value, as Python reads its JSON.
pub fn from_json<'py>(
    py: Python<'py>,
    value: &impl serde::Serialize,
) -> PyResult<Bound<'py, PyAny>> {
    let text = serde_json::to_string(value).map_err(raise)?;
    py.import("json")?.call_method1("loads", (text,))
}
