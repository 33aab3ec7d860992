' Gives the function wizard its help. MacroOptions fails ("Cannot edit a macro on a hidden
' workbook") while no workbook is in view, as at start-up, so it is tried until it has worked.
Option Explicit

Private WithEvents host As Application

Private Sub Workbook_Open()
    Set host = Application
    OfferHelp
End Sub

Private Sub host_WorkbookActivate(ByVal Wb As Workbook)
    OfferHelp
End Sub

Private Sub OfferHelp()
    On Error GoTo Later
    DescribeFunctions
    Set host = Nothing
Later:
    ThisWorkbook.Saved = True
End Sub

Private Sub Describe(ByVal functionName As String, ByVal help As String, Optional ByRef arguments As Variant)
    Application.MacroOptions Macro:="'" & ThisWorkbook.Name & "'!" & functionName, Description:=help, Category:="pivot-predict", ArgumentDescriptions:=arguments
End Sub

Private Sub DescribeFunctions()
    Dim arguments() As String
$descriptions
End Sub
