//! Sharing with OpenGL, EGL, Direct3D, VA and external memory.

use crate::fixtures::*;

#[test]
fn objects_are_acquired_and_released() {
    macro_rules! takes_objects {
        ($($module:ident: $($wrapper:ident $command:ident),*;)*) => {$($(
            let (table, objects, mut event) = (table!($module), [MEM, OTHER_MEM], cl_event::NULL);
            passes!(table.$wrapper(QUEUE, &objects, &EVENTS, Some(&mut event));
                call!($command(QUEUE, 2, reads(&objects), 2, reads(&EVENTS), writes(&EVENT))));
            assert_eq!(event, EVENT);
            passes!(table.$wrapper(QUEUE, &[], &[], None); call!($command(QUEUE, 0, NULL, 0, NULL, NULL)));
        )*)*};
    }
    takes_objects! {
        img_use_gralloc_ptr: enqueue_acquire_gralloc_objects clEnqueueAcquireGrallocObjectsIMG,
            enqueue_release_gralloc_objects clEnqueueReleaseGrallocObjectsIMG;
        intel_dx9_media_sharing: enqueue_acquire_dx9_objects clEnqueueAcquireDX9ObjectsINTEL,
            enqueue_release_dx9_objects clEnqueueReleaseDX9ObjectsINTEL;
        intel_va_api_media_sharing: enqueue_acquire_va_api_media_surfaces clEnqueueAcquireVA_APIMediaSurfacesINTEL,
            enqueue_release_va_api_media_surfaces clEnqueueReleaseVA_APIMediaSurfacesINTEL;
        khr_d3d10_sharing: enqueue_acquire_d3d10_objects clEnqueueAcquireD3D10ObjectsKHR,
            enqueue_release_d3d10_objects clEnqueueReleaseD3D10ObjectsKHR;
        khr_d3d11_sharing: enqueue_acquire_d3d11_objects clEnqueueAcquireD3D11ObjectsKHR,
            enqueue_release_d3d11_objects clEnqueueReleaseD3D11ObjectsKHR;
        khr_dx9_media_sharing: enqueue_acquire_dx9_media_surfaces clEnqueueAcquireDX9MediaSurfacesKHR,
            enqueue_release_dx9_media_surfaces clEnqueueReleaseDX9MediaSurfacesKHR;
        khr_egl_image: enqueue_acquire_egl_objects clEnqueueAcquireEGLObjectsKHR,
            enqueue_release_egl_objects clEnqueueReleaseEGLObjectsKHR;
        khr_external_memory: enqueue_acquire_external_mem_objects clEnqueueAcquireExternalMemObjectsKHR,
            enqueue_release_external_mem_objects clEnqueueReleaseExternalMemObjectsKHR;
        khr_gl_sharing: enqueue_acquire_gl_objects clEnqueueAcquireGLObjects,
            enqueue_release_gl_objects clEnqueueReleaseGLObjects;
    }
}

#[test]
fn devices_and_formats_are_listed() {
    macro_rules! lists {
        ($module:ident.$wrapper:ident($($given:expr),*) => $items:expr; $command:ident($($arg:expr),*)) => {
            let table = table!($module);
            passes!(table.$wrapper($($given),*) => $items;
                call!($command($($arg,)* 0, NULL, writes(&2))), call!($command($($arg,)* 2, writes(&$items), writes(&2))));
        };
    }
    let (devices, formats) = ([DEVICE, OTHER_DEVICE], [21, 28]);
    lists!(intel_dx9_media_sharing.get_device_ids_from_dx9(PLATFORM, 1, POINTER, 2) => devices; clGetDeviceIDsFromDX9INTEL(PLATFORM, 1, POINTER, 2));
    lists!(intel_va_api_media_sharing.get_device_ids_from_va_api_media_adapter(PLATFORM, 1, POINTER, 2) => devices;
        clGetDeviceIDsFromVA_APIMediaAdapterINTEL(PLATFORM, 1, POINTER, 2));
    lists!(khr_d3d10_sharing.get_device_ids_from_d3d10(PLATFORM, 1, POINTER, 2) => devices; clGetDeviceIDsFromD3D10KHR(PLATFORM, 1, POINTER, 2));
    lists!(khr_d3d11_sharing.get_device_ids_from_d3d11(PLATFORM, 1, POINTER, 2) => devices; clGetDeviceIDsFromD3D11KHR(PLATFORM, 1, POINTER, 2));
    lists!(khr_dx9_media_sharing.get_device_ids_from_dx9_media_adapter(PLATFORM, &[5], &[POINTER], 2) => devices;
        clGetDeviceIDsFromDX9MediaAdapterKHR(PLATFORM, 1, reads(&5), reads(&POINTER), 2));
    lists!(intel_sharing_format_query_d3d10.get_supported_d3d10_texture_formats(CONTEXT, 1, 2) => formats; clGetSupportedD3D10TextureFormatsINTEL(CONTEXT, 1, 2));
    lists!(intel_sharing_format_query_d3d11.get_supported_d3d11_texture_formats(CONTEXT, 1, 2, 3) => formats; clGetSupportedD3D11TextureFormatsINTEL(CONTEXT, 1, 2, 3));
    lists!(intel_sharing_format_query_dx9.get_supported_dx9_media_surface_formats(CONTEXT, 1, 2, 3) => formats; clGetSupportedDX9MediaSurfaceFormatsINTEL(CONTEXT, 1, 2, 3));
    lists!(intel_sharing_format_query_gl.get_supported_gl_texture_formats(CONTEXT, 1, 2) => [21u32, 28]; clGetSupportedGLTextureFormatsINTEL(CONTEXT, 1, 2));
}

#[test]
fn foreign_objects_become_memory_objects() {
    macro_rules! creates {
        ($module:ident.$wrapper:ident($($given:expr),*); $command:ident($($arg:expr),*)) => {
            let table = table!($module);
            passes!(table.$wrapper(CONTEXT, $($given),*) => MEM; call!($command(CONTEXT, $($arg,)* success()) => MEM));
        };
    }
    creates!(intel_dx9_media_sharing.create_from_dx9_media_surface(1, POINTER.cast(), OTHER_POINTER, 2); clCreateFromDX9MediaSurfaceINTEL(1, POINTER, OTHER_POINTER, 2));
    creates!(intel_va_api_media_sharing.create_from_va_api_media_surface(1, POINTER.cast(), 2); clCreateFromVA_APIMediaSurfaceINTEL(1, POINTER, 2));
    creates!(khr_d3d10_sharing.create_from_d3d10_buffer(1, POINTER.cast()); clCreateFromD3D10BufferKHR(1, POINTER));
    creates!(khr_d3d10_sharing.create_from_d3d10_texture_2d(1, POINTER.cast(), 2); clCreateFromD3D10Texture2DKHR(1, POINTER, 2));
    creates!(khr_d3d10_sharing.create_from_d3d10_texture_3d(1, POINTER.cast(), 2); clCreateFromD3D10Texture3DKHR(1, POINTER, 2));
    creates!(khr_d3d11_sharing.create_from_d3d11_buffer(1, POINTER.cast()); clCreateFromD3D11BufferKHR(1, POINTER));
    creates!(khr_d3d11_sharing.create_from_d3d11_texture_2d(1, POINTER.cast(), 2); clCreateFromD3D11Texture2DKHR(1, POINTER, 2));
    creates!(khr_d3d11_sharing.create_from_d3d11_texture_3d(1, POINTER.cast(), 2); clCreateFromD3D11Texture3DKHR(1, POINTER, 2));
    creates!(khr_dx9_media_sharing.create_from_dx9_media_surface(1, 2, POINTER, 3); clCreateFromDX9MediaSurfaceKHR(1, 2, POINTER, 3));
    creates!(khr_egl_image.create_from_egl_image(POINTER, OTHER_POINTER, 1, &[]); clCreateFromEGLImageKHR(POINTER, OTHER_POINTER, 1, NULL));
    creates!(khr_gl_sharing.create_from_gl_buffer(1, 2); clCreateFromGLBuffer(1, 2));
    creates!(khr_gl_sharing.create_from_gl_renderbuffer(1, 2); clCreateFromGLRenderbuffer(1, 2));
    creates!(khr_gl_sharing.create_from_gl_texture(1, 2, 3, 4); clCreateFromGLTexture(1, 2, 3, 4));
    creates!(khr_gl_sharing.create_from_gl_texture_2d(1, 2, 3, 4); clCreateFromGLTexture2D(1, 2, 3, 4));
    creates!(khr_gl_sharing.create_from_gl_texture_3d(1, 2, 3, 4); clCreateFromGLTexture3D(1, 2, 3, 4));
}

#[test]
fn fences_become_events() {
    let (egl, gl) = (table!(khr_egl_event), table!(khr_gl_event));
    passes!(egl.create_event_from_egl_sync(CONTEXT, POINTER, OTHER_POINTER) => EVENT;
        call!(clCreateEventFromEGLSyncKHR(CONTEXT, POINTER, OTHER_POINTER, success()) => EVENT));
    passes!(gl.create_event_from_gl_sync(CONTEXT, cl_GLsync::from_raw(POINTER)) => EVENT; call!(clCreateEventFromGLsyncKHR(CONTEXT, POINTER, success()) => EVENT));
}

#[test]
fn gl_objects_are_described() {
    use clbind::{khr_gl_sharing::info, properties::ContextProperties};
    let (gl, properties) = (table!(khr_gl_sharing), ContextProperties::new().platform(PLATFORM));
    passes!(gl.get_gl_object_info(MEM) => (0x2000, 7); call!(clGetGLObjectInfo(MEM, writes(&0x2000), writes(&7))));
    answers!(gl.get_gl_texture_info / get_gl_texture_info_into(MEM), info::GlMipmapLevel => 2; clGetGLTextureInfo(MEM), 0x2005);
    answers!(gl.get_gl_context_info / get_gl_context_info_into(&properties), info::CurrentDeviceForGlContext => DEVICE;
        clGetGLContextInfoKHR(sizes([0x1084, 0x100, 0])), 0x2006);
}
