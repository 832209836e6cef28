;;; oclsp.el --- OpenCL C with Eglot and oclsp  -*- lexical-binding: t -*-
;; Copy this into your init file, or load it from there.

(define-derived-mode opencl-mode c-mode "OpenCL" "Major mode for OpenCL C.")
(add-to-list 'auto-mode-alist '("\\.\\(cl\\|clh\\|ocl\\|opencl\\|clcpp\\)\\'" . opencl-mode))
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs
               '(opencl-mode "oclsp" :initializationOptions (:untrustedSettings t))))
(add-hook 'opencl-mode-hook #'eglot-ensure)
