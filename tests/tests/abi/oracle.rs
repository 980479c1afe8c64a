//! The two sources of C declarations that `sys` is compared with.

use crate::registry_text::RegistryText;
use clbind_testkit::{Need, copy_folder, edited, installed, write_files};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

pub const DISPATCH: &str = "cl_icd_dispatch";

/// What the headers take from the SDKs of Direct3D and VA.
const FOREIGN: &str = "
#pragma once
#include <stddef.h>
#include <stdint.h>
typedef struct ID3D10Buffer ID3D10Buffer;
typedef struct ID3D10Texture2D ID3D10Texture2D;
typedef struct ID3D10Texture3D ID3D10Texture3D;
typedef struct ID3D11Buffer ID3D11Buffer;
typedef struct ID3D11Texture2D ID3D11Texture2D;
typedef struct ID3D11Texture3D ID3D11Texture3D;
typedef struct IDirect3DSurface9 IDirect3DSurface9;
typedef struct VAImageFormat VAImageFormat;
typedef void *HANDLE;
typedef unsigned int UINT, VASurfaceID, D3DFORMAT, DXGI_FORMAT;
";

/// The XML has no calling convention, and its alignments of 8 are wrong on 32-bit x86.
const REGISTRY_PREAMBLE: &str = "
#include <foreign.h>
#define CL_API_CALL
#define CL_CALLBACK
#define __attribute__(ignored)
typedef struct _cl_icd_dispatch cl_icd_dispatch;
";

const HEADERS: &str = "
#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <foreign.h>
#include <CL/opencl.h>
#include <CL/cl_d3d10.h>
#include <CL/cl_d3d11.h>
#include <CL/cl_dx9_media_sharing.h>
#include <CL/cl_egl.h>
#include <CL/cl_layer.h>
#include <CL/cl_va_api_media_sharing_intel.h>
";

/// A folder with `oracle.h`, and the names for which that must not be believed.
pub struct Oracle {
    pub folder: TempDir,
    pub other_revision: BTreeSet<String>,
}

impl Oracle {
    fn new(header: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let sdks =
            ["d3d9.h", "d3d9types.h", "d3d10.h", "d3d11.h", "dxvahd.h", "wtypes.h", "va/va.h"];
        write_files(folder.path(), &sdks.map(|name| (name, "#include <foreign.h>")));
        write_files(folder.path(), &[("foreign.h", FOREIGN), ("oracle.h", header)]);
        Self { folder, other_revision: BTreeSet::new() }
    }

    /// Makes it blind to `const`, and to what another API's pointer points to.
    pub fn loosened(self) -> Self {
        let lines = FOREIGN.lines().map(|line| match line.strip_prefix("typedef struct ") {
            Some(names) => format!("typedef void {}\n", names.split_once(' ').unwrap().1),
            None => format!("{line}\n"),
        });
        let macros = "#define const\n#undef __SSE__\n#undef __SSE2__\n#undef __MMX__\n";
        write_files(self.folder.path(), &[("foreign.h", &(String::from_iter(lines) + macros))]);
        self
    }

    /// The registry's text, and the headers.
    pub fn both(registry: &RegistryText) -> Need<[Self; 2]> {
        Ok([Self::registry(registry), Self::headers(registry)?])
    }

    pub fn registry(registry: &RegistryText) -> Self {
        let oracle = Self::new(&format!("{REGISTRY_PREAMBLE}{}", registry.header()));
        Self { other_revision: [DISPATCH.to_owned()].into(), ..oracle }
    }

    pub fn headers(registry: &RegistryText) -> Need<Self> {
        let system = || {
            Some(PathBuf::from("/usr/include/CL"))
                .filter(|folder| folder.join("cl_layer.h").exists())
        };
        let headers = installed("pocl/include/CL").or_else(|reason| system().ok_or(reason))?;
        let mut oracle = Self::new(HEADERS);
        copy_folder(&headers, &oracle.folder.path().join("CL"));
        let text = concatenated(&headers);
        for extension in &registry.extensions {
            let name = extension.name.to_uppercase();
            let revision = extension.revision.replace('.', ", ");
            let definition =
                format!("#define {name}_EXTENSION_VERSION CL_MAKE_VERSION({revision})");
            if !text.contains(&definition) {
                oracle.other_revision.extend(extension.items.iter().cloned());
            }
        }
        oracle.other_revision.remove(DISPATCH);
        complete_dispatch(&oracle.folder.path().join("CL/cl_icd.h"));
        Ok(oracle)
    }
}

/// Gives the slots of Direct3D their types on every target. The pinned header is older than OpenCL 3.1, whose one
/// slot comes last, with the signature that it had as an extension.
fn complete_dispatch(header: &Path) {
    const LAST: &str = "clGetKernelSuggestedLocalWorkSize";
    let mut text = fs::read_to_string(header).unwrap().replace("#ifdef _WIN32", "#if 1");
    if !text.contains(LAST) {
        let end = format!("{LAST}KHR_t *{LAST}; }} {DISPATCH}; extern {LAST}KHR_t {LAST};");
        text = edited(&text, "} cl_icd_dispatch;", &end);
    }
    fs::write(header, text).unwrap();
}

fn concatenated(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter_map(|path| fs::read_to_string(path).ok()).collect()
}
