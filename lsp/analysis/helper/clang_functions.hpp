// libclang's functions, as pointers that `loadLibclang` sets. Each has its function's own name, so calls read
// as usual. A call of a function that is not listed here fails to link.
#pragma once

#include <clang-c/Index.h>

// All of these are in libclang 14.
// clang-format off
#define OCLSP_CLANG_FUNCTIONS(X) \
  X(clang_Cursor_Evaluate) X(clang_Cursor_getArgument) X(clang_Cursor_getNumArguments) \
  X(clang_Cursor_getOffsetOfField) X(clang_Cursor_getVarDeclInitializer) X(clang_Cursor_hasAttrs) \
  X(clang_Cursor_isAnonymousRecordDecl) X(clang_Cursor_isBitField) X(clang_Cursor_isNull) \
  X(clang_EvalResult_dispose) X(clang_EvalResult_getAsDouble) X(clang_EvalResult_getAsLongLong) \
  X(clang_EvalResult_getKind) X(clang_PrintingPolicy_dispose) X(clang_PrintingPolicy_setProperty) \
  X(clang_Type_getAlignOf) X(clang_Type_getOffsetOf) X(clang_Type_getSizeOf) X(clang_Type_visitFields) \
  X(clang_codeCompleteAt) X(clang_codeCompleteGetContexts) X(clang_codeCompleteGetDiagnostic) \
  X(clang_codeCompleteGetNumDiagnostics) X(clang_createIndex) X(clang_disposeCodeCompleteResults) \
  X(clang_disposeDiagnostic) X(clang_disposeIndex) X(clang_disposeSourceRangeList) X(clang_disposeString) \
  X(clang_disposeTokens) X(clang_disposeTranslationUnit) X(clang_equalCursors) X(clang_equalLocations) \
  X(clang_getAddressSpace) X(clang_getAllSkippedRanges) X(clang_getArrayElementType) X(clang_getArraySize) \
  X(clang_getCString) X(clang_getCanonicalCursor) X(clang_getCanonicalType) X(clang_getChildDiagnostics) \
  X(clang_getClangVersion) X(clang_getCompletionBriefComment) X(clang_getCompletionChunkKind) \
  X(clang_getCompletionChunkText) X(clang_getCompletionPriority) X(clang_getCursorDefinition) \
  X(clang_getCursorExtent) X(clang_getCursorLinkage) X(clang_getCursorLocation) \
  X(clang_getCursorPrettyPrinted) X(clang_getCursorPrintingPolicy) X(clang_getCursorReferenced) \
  X(clang_getCursorResultType) X(clang_getCursorSemanticParent) X(clang_getCursorSpelling) \
  X(clang_getCursorType) X(clang_getDiagnostic) X(clang_getDiagnosticInSet) X(clang_getDiagnosticLocation) \
  X(clang_getDiagnosticOption) X(clang_getDiagnosticSetFromTU) X(clang_getDiagnosticSeverity) \
  X(clang_getDiagnosticSpelling) X(clang_getElementType) X(clang_getEnumConstantDeclUnsignedValue) \
  X(clang_getEnumConstantDeclValue) X(clang_getEnumDeclIntegerType) X(clang_getFile) \
  X(clang_getFileLocation) X(clang_getFileName) X(clang_getIncludedFile) X(clang_getLocationForOffset) \
  X(clang_getNullCursor) X(clang_getNumCompletionChunks) X(clang_getNumDiagnostics) \
  X(clang_getNumDiagnosticsInSet) X(clang_getNumElements) X(clang_getPointeeType) X(clang_getRange) \
  X(clang_getRangeEnd) X(clang_getRangeStart) X(clang_getSkippedRanges) X(clang_getSpellingLocation) \
  X(clang_getTokenLocation) X(clang_getTranslationUnitCursor) X(clang_getTypeDeclaration) \
  X(clang_getTypeSpelling) X(clang_getTypedefDeclUnderlyingType) X(clang_hashCursor) \
  X(clang_isConstQualifiedType) X(clang_isCursorDefinition) X(clang_isDeclaration) X(clang_isExpression) \
  X(clang_isFileMultipleIncludeGuarded) X(clang_isInvalidDeclaration) X(clang_isPreprocessing) \
  X(clang_isStatement) X(clang_parseTranslationUnit2) X(clang_tokenize) X(clang_visitChildren)
// clang-format on

namespace oclsp::analysis {

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define OCLSP_DECLARE_POINTER(name) inline decltype(&::name) name = nullptr;
OCLSP_CLANG_FUNCTIONS(OCLSP_DECLARE_POINTER)
#undef OCLSP_DECLARE_POINTER

/// Null before libclang 17. The headers that oclsp is built with may lack them too.
inline unsigned (*clang_getCursorUnaryOperatorKind)(CXCursor) = nullptr;
inline unsigned (*clang_getCursorBinaryOperatorKind)(CXCursor) = nullptr;
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace oclsp::analysis
